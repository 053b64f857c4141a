#include "read/detect_text.h"

#include "read/bounds.h"
#include "read/folded.h"
#include "read/line_reader.h"

/* A line counts for each thing that it could be. */
typedef struct {
  size_t lines;
  size_t folded, folded_with_semicolon;
  size_t headers[HEADER_KIND_COUNT];
  size_t frames, frames_with_module;
  bool has_gap_after_frame;
} Votes;

/* Whether the line could be a frame. */
static bool count_line(Votes *votes, const char *text) {
  PerfHeader header;
  PerfFrame frame;
  PerfHeaderKind kind = perf_parse_header(text, &header);
  votes->lines++;
  votes->headers[kind]++;
  if (kind != HEADER_TIMED && looks_like_folded_line(text)) {
    votes->folded++;
    votes->folded_with_semicolon += strchr(text, ';') != NULL;
    return false;
  }
  const char *frame_text = kind >= HEADER_EVENT ? header.frame : text;
  if (!frame_text || !perf_parse_frame(frame_text, &frame))
    return false;
  votes->frames++;
  votes->frames_with_module += frame.module.length > 0;
  return true;
}

static Votes count_lines(const uint8_t *bytes, size_t size) {
  g_autoptr(Input) head = input_from_bytes("", bytes, size);
  g_autoptr(LineReader) lines = line_reader_new(head);
  Votes votes = {0};
  for (bool follows_frame = false; line_reader_next(lines);) {
    votes.has_gap_after_frame |= follows_frame && !*lines->text;
    if (!line_is_blank_or_comment(lines->text))
      follows_frame = count_line(&votes, lines->text);
  }
  return votes;
}

static PerfLayout layout_of(const Votes *votes) {
  PerfLayout layout = {.header = HEADER_TIMED,
                       .frames_name_modules = votes->frames_with_module > 0,
                       .has_gaps = votes->has_gap_after_frame};
  while (layout.header != HEADER_NONE && votes->headers[layout.header] == 0)
    layout.header--;
  return layout;
}

/* Any text has a few lines that pass for stacks, so those must be a fair part of all its lines. */
static TextKind elect(const Votes *votes) {
  enum { LINES_PER_SURE_LINE = 6, LINES_PER_UNSURE_LINE = 2 };
  size_t sure_perf =
      votes->headers[HEADER_TIMED] + votes->headers[HEADER_EVENT] + votes->frames_with_module;
  if (sure_perf > votes->folded_with_semicolon &&
      (sure_perf + votes->frames) * LINES_PER_SURE_LINE >= votes->lines &&
      (votes->frames > 0 || sure_perf >= votes->folded))
    return TEXT_PERF;
  size_t headers = votes->headers[HEADER_BARE];
  if (votes->has_gap_after_frame && votes->frames >= headers &&
      votes->frames + headers >= votes->lines)
    return TEXT_PERF;
  size_t lines_each = votes->folded_with_semicolon ? LINES_PER_SURE_LINE : LINES_PER_UNSURE_LINE;
  return votes->folded * lines_each >= votes->lines ? TEXT_FOLDED : TEXT_OTHER;
}

static size_t whole_lines(const uint8_t *bytes, size_t size) {
  while (size > 0 && bytes[size - 1] != '\n' && bytes[size - 1] != '\r')
    size--;
  return size;
}

/* Looks further for as long as it has seen only comments, or a part of one long line. If that is
 * all there is, the folded reader says so. */
bool detect_text(Input *input, TextKind *kind, PerfLayout *layout, GError **error) {
  for (size_t wanted = HEAD_SIZE;; wanted *= 4) {
    size_t size;
    const uint8_t *bytes = input_peek(input, wanted, &size, error);
    if (!bytes)
      return false;
    bool is_all = size < wanted;
    Votes votes = count_lines(bytes, is_all ? size : whole_lines(bytes, wanted));
    bool is_binary = memchr(bytes, '\0', MIN(size, wanted));
    *kind = is_binary ? TEXT_OTHER : elect(&votes);
    *layout = layout_of(&votes);
    if (is_all || is_binary || wanted >= MAX_TEXT_SIZE || votes.lines > 0)
      return true;
  }
}
