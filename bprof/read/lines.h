/* The lines of a text profile, however it was saved: with any line ends, byte order marks and
 * indentation. */
#ifndef BPROF_READ_LINES_H
#define BPROF_READ_LINES_H

#include "base/input.h"

typedef struct {
  Input *input;
  char *text;      /* the current line with no blanks around it; the user may change its bytes */
  uint64_t number; /* of the current line, from 1 */
  uint64_t skipped, first_skipped;
  GString *buffer;
  GError *error;
} Lines;

Lines *lines_new(Input *input);
void lines_free(Lines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lines, lines_free)

/* False at the end, and after an error, which lines_finish reports. */
bool lines_next(Lines *lines);

static inline bool line_is_blank_or_comment(const char *text) {
  return *text == '\0' || *text == '#';
}

/* Counts a line as not understood. */
void lines_skip(Lines *lines, uint64_t number);

/* Ends the reading with an error about the current line, if a stack has too many frames. */
bool lines_check_depth(Lines *lines, size_t depth);

/* Reports the error, or warns of skipped lines. `expected` says what they were not. */
bool lines_finish(Lines *lines, const char *expected, GError **error);

#endif
