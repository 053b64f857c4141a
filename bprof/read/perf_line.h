/* The lines that `perf script` prints. Indentation is not relied on, as pasting changes it. */
#ifndef BPROF_READ_PERF_LINE_H
#define BPROF_READ_PERF_LINE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A part of a line. */
typedef struct {
  const char *start;
  size_t length;
} Slice;

/* What marks a line as a sample's header; `perf script -F` can remove any column. */
typedef enum {
  HEADER_NONE,
  HEADER_BARE,  /* it ends in an id or an event */
  HEADER_EVENT, /* an id or a period, then an event */
  HEADER_TIMED,
  HEADER_KIND_COUNT,
} PerfHeaderKind;

typedef struct {
  Slice command, event;
  uint32_t pid, tid; /* 0 if absent */
  bool has_time, has_period;
  int64_t time_ns; /* from no particular start */
  uint64_t period;
  const char *frame; /* the rest of the line if that is a frame, as without stacks; or NULL */
} PerfHeader;

typedef struct {
  uint64_t address;
  Slice symbol, module;
  int64_t offset; /* into the symbol, or -1 */
  bool is_inlined;
} PerfFrame;

/* What `-F +srcline` adds after a frame. */
typedef struct {
  Slice file;
  uint32_t line; /* 0 if unknown */
  bool is_inlined;
} PerfSource;

/* Each takes a line with no blanks around it, and the result points into that line. */
PerfHeaderKind perf_parse_header(const char *text, PerfHeader *header);
bool perf_parse_frame(const char *text, PerfFrame *frame);
bool perf_parse_source(const char *text, PerfSource *source);

bool slice_equals(Slice slice, const char *text);

#endif
