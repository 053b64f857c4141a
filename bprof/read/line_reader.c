#include "read/line_reader.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/text.h"
#include "read/bounds.h"
#include "read/filling.h"

#include <inttypes.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

LineReader *line_reader_new(Input *input) {
  LineReader *lines = g_new0(LineReader, 1);
  lines->input = input;
  lines->buffer = g_string_new(NULL);
  return lines;
}

void line_reader_free(LineReader *lines) {
  g_string_free(lines->buffer, TRUE);
  g_clear_error(&lines->error);
  g_free(lines);
}

/* Moves the next line from the input to the buffer. */
static bool take_line(LineReader *lines) {
  for (size_t length = 0;;) {
    size_t size, wanted = length + 2; /* room for CR LF */
    const uint8_t *bytes = input_peek(lines->input, wanted, &size, &lines->error);
    if (!bytes || size == 0)
      return false;
    while (length < size && bytes[length] != '\n' && bytes[length] != '\r')
      length++;
    if (length > MAX_TEXT_SIZE)
      return fail(&lines->error,
                  "%s: line %" PRIu64 " is longer than the limit of %d MiB; check that the file is "
                  "a profile and still has its line ends",
                  input_name(lines->input), lines->number + 1, MAX_TEXT_SIZE / MEBIBYTE);
    if (length + 2 > size && size >= wanted)
      continue;
    bool is_crlf = length + 2 <= size && bytes[length] == '\r' && bytes[length + 1] == '\n';
    g_string_append_len(g_string_truncate(lines->buffer, 0), (const char *)bytes, length);
    input_skip(lines->input, MIN(length + 1 + is_crlf, size));
    lines->number++;
    return true;
  }
}

/* Pasting from a web page turns padding into no-break spaces. */
static void plain_spaces(char *text) {
  char *to = strstr(text, NO_BREAK_SPACE);
  if (!to)
    return;
  for (const char *from = to; *from; from++, to++) {
    bool is_space = from[0] == NO_BREAK_SPACE[0] && from[1] == NO_BREAK_SPACE[1];
    *to = is_space ? ' ' : *from;
    from += is_space;
  }
  *to = '\0';
}

bool line_reader_next(LineReader *lines) {
  while (!lines->error && take_line(lines)) {
    char *text = lines->buffer->str;
    if (strlen(text) < lines->buffer->len) {
      line_reader_skip(lines, lines->number);
      continue;
    }
    /* Not only in line 1: files get joined with cat. */
    if (g_str_has_prefix(text, BYTE_ORDER_MARK))
      text += strlen(BYTE_ORDER_MARK);
    plain_spaces(text);
    lines->text = g_strstrip(text);
    return true;
  }
  return false;
}

void line_reader_skip(LineReader *lines, uint64_t number) {
  if (lines->skipped++ == 0)
    lines->first_skipped = number;
}

bool line_reader_check_depth(LineReader *lines, size_t depth) {
  return check_stack_depth(lines->input, lines->number, depth, &lines->error);
}

bool line_reader_finish(LineReader *lines, const char *expected, GError **error) {
  if (lines->error) {
    g_propagate_error(error, g_steal_pointer(&lines->error));
    return false;
  }
  if (lines->skipped)
    note_warning("%s: skipped %" PRIu64 " line%s, the first at line %" PRIu64 "; expected %s",
                 input_name(lines->input), lines->skipped, plural(lines->skipped),
                 lines->first_skipped, expected);
  return true;
}
