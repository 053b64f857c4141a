/* The lines of a text profile, however it was saved: with any line ends, byte order marks and
 * indentation. */
#ifndef BPROF_READ_LINE_READER_H
#define BPROF_READ_LINE_READER_H

#include "base/input.h"

typedef struct {
  Input *input;
  char *text;      /* the current line with no blanks around it; the user may change its bytes */
  uint64_t number; /* of the current line, from 1 */
  uint64_t skipped, first_skipped;
  GString *buffer;
  GError *error;
} LineReader;

LineReader *line_reader_new(Input *input);
void line_reader_free(LineReader *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineReader, line_reader_free)

/* False at the end, and after an error, which line_reader_finish reports. */
bool line_reader_next(LineReader *lines);

static inline bool line_is_blank_or_comment(const char *text) {
  return *text == '\0' || *text == '#';
}

/* Counts a line as not understood. */
void line_reader_skip(LineReader *lines, uint64_t number);

/* Ends the reading with an error about the current line, if a stack has too many frames. */
bool line_reader_check_depth(LineReader *lines, size_t depth);

/* Reports the error, or warns of skipped lines. `expected` says what they were not. */
bool line_reader_finish(LineReader *lines, const char *expected, GError **error);

#endif
