#include "read/perf_line.h"

#include <glib.h>

#define BLANKS " \t"
#define DIGITS "0123456789"
#define HEX_DIGITS "0123456789abcdef"
#define INLINED " (inlined)"

enum { MAX_HEX_LENGTH = 16, MAX_PID = 1 << 22, PERIOD_WIDTH = 10 };

bool slice_equals(Slice slice, const char *text) {
  return slice.length == strlen(text) && memcmp(slice.start, text, slice.length) == 0;
}

static const char *slice_end(Slice slice) {
  return slice.start + slice.length;
}

static Slice trimmed(const char *start, const char *end) {
  while (start < end && g_ascii_isspace(*start))
    start++;
  while (end > start && g_ascii_isspace(end[-1]))
    end--;
  return (Slice){start, end - start};
}

static bool cut_suffix(Slice *slice, const char *suffix) {
  size_t length = strlen(suffix);
  if (slice->length < length || memcmp(slice_end(*slice) - length, suffix, length) != 0)
    return false;
  slice->length -= length;
  return true;
}

/* How many of the slice's last characters are in `set`. */
static size_t trailing(Slice slice, const char *set) {
  size_t count = 0;
  while (count < slice.length && strchr(set, slice_end(slice)[-1 - (ptrdiff_t)count]))
    count++;
  return count;
}

/* Empty at the end of the line. */
static Slice word_at(const char *text) {
  text += strspn(text, BLANKS);
  return (Slice){text, strcspn(text, BLANKS)};
}

static Slice word_after(Slice word) {
  return word_at(slice_end(word));
}

static Slice last_word(Slice slice) {
  const char *start = slice_end(slice);
  while (start > slice.start && !g_ascii_isspace(start[-1]))
    start--;
  return (Slice){start, slice_end(slice) - start};
}

static bool is_number(Slice word) {
  return word.length > 0 && strspn(word.start, DIGITS) == word.length;
}

static bool is_address(Slice word) {
  return word.length > 0 && word.length <= MAX_HEX_LENGTH &&
         strspn(word.start, HEX_DIGITS) == word.length;
}

static bool is_time(Slice word) {
  size_t seconds = strspn(word.start, DIGITS);
  if (seconds == 0 || word.start[seconds] != '.')
    return false;
  size_t fraction = strspn(word.start + seconds + 1, DIGITS);
  return fraction > 0 && seconds + fraction + 2 == word.length && slice_end(word)[-1] == ':';
}

static bool is_event(Slice word) {
  return word.length > 1 && slice_end(word)[-1] == ':';
}

static bool is_cpu(Slice word) {
  return word.length > 2 && word.start[0] == '[' && slice_end(word)[-1] == ']' &&
         strspn(word.start + 1, "-" DIGITS) == word.length - 2;
}

/* TID or PID/TID, where either may be -1. */
static bool is_id(Slice word) {
  return word.length > 0 && strspn(word.start, "-/" DIGITS) == word.length &&
         g_ascii_isdigit(slice_end(word)[-1]);
}

static uint32_t id_value(const char *text) {
  gint64 value = g_ascii_strtoll(text, NULL, 10);
  return value > 0 && value <= UINT32_MAX ? value : 0;
}

static Slice without_last_word(Slice slice) {
  return trimmed(slice.start, last_word(slice).start);
}

/* COMM [PID/]TID [CPU], taken from the right, since a command may hold spaces and numbers. */
static void parse_thread(Slice rest, PerfHeader *header) {
  /* `-F +misc` puts the processor's mode after these. */
  Slice mode = last_word(rest), before_mode = last_word(without_last_word(rest));
  if (strspn(mode.start, "KUHGg") == mode.length && (is_id(before_mode) || is_cpu(before_mode)))
    rest = without_last_word(rest);
  if (is_cpu(last_word(rest)))
    rest = without_last_word(rest);
  Slice id = last_word(rest);
  if (is_id(id)) {
    const char *slash = memchr(id.start, '/', id.length);
    header->pid = slash ? id_value(id.start) : 0;
    header->tid = id_value(slash ? slash + 1 : id.start);
    rest = without_last_word(rest);
  }
  header->command = rest;
}

/* With no time between them, only its wider column tells a period from a thread id. */
static bool ends_in_period(Slice columns) {
  Slice number = last_word(columns), rest = without_last_word(columns);
  if (!is_number(number))
    return false;
  Slice before = last_word(rest);
  return number.start + number.length - slice_end(rest) > PERIOD_WIDTH || is_cpu(before) ||
         (is_id(before) && !is_number(before)) ||
         g_ascii_strtoull(number.start, NULL, 10) > MAX_PID;
}

static void set_period(PerfHeader *header, Slice number) {
  header->has_period = true;
  header->period = g_ascii_strtoull(number.start, NULL, 10);
}

static void parse_untimed_columns(Slice columns, PerfHeader *header) {
  if (ends_in_period(columns)) {
    set_period(header, last_word(columns));
    columns = without_last_word(columns);
  }
  parse_thread(columns, header);
}

/* A data address, or a tracepoint's fields, may come between the event and the frame. */
static const char *find_frame(const char *rest) {
  enum { SHORTEST_ADDRESS = 4 };
  Slice word = word_at(rest);
  const char *found = is_address(word) ? word.start : NULL;
  for (Slice next; word.length > 0; word = next) {
    next = word_after(word);
    bool precedes_symbol =
        next.length > 0 && (*next.start != '(' || g_str_has_prefix(next.start, "(anonymous"));
    if (is_address(word) && word.length >= SHORTEST_ADDRESS && precedes_symbol)
      found = word.start;
  }
  PerfFrame frame;
  if (!found || !perf_parse_frame(found, &frame))
    return NULL;
  return is_address(word_at(rest)) || frame.module.length > 0 ? found : NULL;
}

static void parse_from_event(Slice word, PerfHeader *header) {
  if (is_event(word)) {
    header->event = (Slice){word.start, word.length - 1};
    word = word_after(word);
  }
  header->frame = find_frame(word.start);
}

/* A double would lose the nanoseconds of a time since 1970. */
static int64_t nanoseconds_of(Slice time) {
  enum { SECOND_NS = 1000000000 };
  char *fraction;
  guint64 seconds = g_ascii_strtoull(time.start, &fraction, 10);
  int64_t ns = (int64_t)MIN(seconds, INT64_MAX / SECOND_NS / 2) * SECOND_NS;
  for (int unit = SECOND_NS / 10; g_ascii_isdigit(*++fraction); unit /= 10)
    ns += (int64_t)unit * g_ascii_digit_value(*fraction);
  return ns;
}

static void parse_timed(const char *text, Slice time, PerfHeader *header) {
  parse_thread(trimmed(text, time.start), header);
  header->has_time = true;
  header->time_ns = nanoseconds_of(time);
  Slice word = word_after(time), next = word_after(word);
  bool is_narrow = slice_end(word) - slice_end(time) <= PERIOD_WIDTH + 1;
  if (is_number(word) && (is_event(next) || is_narrow)) {
    set_period(header, word);
    word = next;
  }
  parse_from_event(word, header);
}

PerfHeaderKind perf_parse_header(const char *text, PerfHeader *header) {
  /* No header has more words before its event. */
  enum { MAX_WORDS = 16 };
  *header = (PerfHeader){0};
  Slice event = {0}, before_event = {0}, previous = {text, 0}, word = word_at(text);
  for (int i = 0; i < MAX_WORDS && word.length > 0; i++, previous = word, word = word_after(word)) {
    if (is_time(word)) {
      parse_timed(text, word, header);
      return HEADER_TIMED;
    }
    if (!event.start && is_event(word) && (is_id(previous) || is_cpu(previous))) {
      event = word;
      before_event = previous;
    }
  }
  Slice line = {text, strlen(text)}, last = last_word(line);
  /* A frame whose address is all digits may have a name like "Builtin: Add". */
  if (event.start && (before_event.start != text || slice_end(line)[-1] != ')')) {
    parse_untimed_columns(trimmed(text, event.start), header);
    parse_from_event(event, header);
    return HEADER_EVENT;
  }
  if (is_event(last)) {
    header->command = without_last_word(line);
    parse_from_event(last, header);
    return HEADER_BARE;
  }
  if (!is_id(last) && !is_cpu(last))
    return HEADER_NONE;
  parse_untimed_columns(line, header);
  return HEADER_BARE;
}

/* Where the closing "(DSO)" opens, or NULL. Symbols and paths both may hold parentheses. */
static const char *find_module(Slice rest) {
  if (rest.length == 0 || slice_end(rest)[-1] != ')')
    return NULL;
  const char *last = NULL;
  for (const char *open = slice_end(rest) - 1; open > rest.start; open--) {
    if (*open != '(' || !g_ascii_isspace(open[-1]))
      continue;
    if (open[1] == '/' || open[1] == '[')
      return open;
    last = last ?: open;
  }
  return last && last + 1 + strcspn(last + 1, "(), *&") == slice_end(rest) - 1 ? last : NULL;
}

/* Columns such as `-F +insn` come after the module. */
static void cut_later_columns(Slice *rest) {
  const char *open = g_strrstr(rest->start, " (/") ?: g_strrstr(rest->start, " ([");
  const char *close = open && slice_end(*rest)[-1] != ')' ? strstr(open, ") ") : NULL;
  if (close)
    rest->length = close + 1 - rest->start;
}

static void split_offset(PerfFrame *frame) {
  Slice name = frame->symbol;
  size_t digits = trailing(name, HEX_DIGITS);
  name.length -= digits;
  if (digits == 0 || !cut_suffix(&name, "+0x"))
    return;
  uint64_t offset = g_ascii_strtoull(slice_end(name) + 1, NULL, 16);
  frame->symbol = name;
  /* Old versions of perf print nonsense here. */
  if (offset <= frame->address && offset <= INT32_MAX)
    frame->offset = offset;
}

bool perf_parse_frame(const char *text, PerfFrame *frame) {
  Slice address = word_at(text);
  if (!is_address(address) || is_id(word_after(address)))
    return false;
  *frame = (PerfFrame){.address = g_ascii_strtoull(address.start, NULL, 16), .offset = -1};
  Slice rest = {slice_end(address), strlen(slice_end(address))};
  cut_later_columns(&rest);
  frame->is_inlined = cut_suffix(&rest, INLINED);
  const char *open = frame->is_inlined ? NULL : find_module(rest);
  if (open) {
    frame->module = (Slice){open + 1, slice_end(rest) - open - 2};
    cut_suffix(&frame->module, " (deleted)");
  }
  frame->symbol = trimmed(rest.start, open ?: slice_end(rest));
  split_offset(frame);
  if (slice_equals(frame->symbol, "[unknown]"))
    *frame = (PerfFrame){frame->address, .module = frame->module, .offset = -1};
  return true;
}

bool perf_parse_source(const char *text, PerfSource *source) {
  Slice rest = {text, strlen(text)};
  *source = (PerfSource){.is_inlined = cut_suffix(&rest, INLINED)};
  const char *discriminator = g_strrstr_len(text, rest.length, " (discriminator ");
  if (discriminator)
    rest.length = discriminator - text;
  /* Where it finds no line, perf prints DSO[ADDRESS] or SYMBOL+OFFSET. */
  bool is_address_form = cut_suffix(&rest, "]");
  size_t digits = trailing(rest, is_address_form ? HEX_DIGITS : DIGITS);
  rest.length -= digits;
  if (digits == 0)
    return false;
  if (is_address_form)
    return cut_suffix(&rest, "[");
  if (!cut_suffix(&rest, ":"))
    return cut_suffix(&rest, "+");
  source->file = rest;
  source->line = slice_equals(rest, "??") || rest.length == 0 ? 0 : id_value(slice_end(rest) + 1);
  return true;
}
