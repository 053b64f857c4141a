/* What the readers refuse, beside MAX_STACK_DEPTH. doc/formats.md lists the same figures. */
#ifndef BPROF_READ_BOUNDS_H
#define BPROF_READ_BOUNDS_H

enum {
  MEBIBYTE = 1 << 20,
  HEAD_SIZE = 1 << 16,           /* what a format is told by */
  MAX_TEXT_SIZE = 16 * MEBIBYTE, /* a line of text, or a string in a pprof file */
  MAX_PPROF_RECORD_SIZE = MEBIBYTE,
  MAX_PPROF_MEBIBYTES = 1024,
  MAX_EVENTS = 1024,
  MAX_EVENT_WEIGHTS = 50000000,
  MAX_PPROF_TYPES = 4096,
};

#endif
