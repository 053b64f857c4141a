#include "read/perf.h"

#include "base/errors.h"
#include "read/bounds.h"
#include "read/line_reader.h"
#include "read/perf_cores.h"
#include "read/perf_stack.h"

/* What the last line that was not blank or a comment has added. */
typedef enum {
  AFTER_NOTHING,
  AFTER_FRAME,
  AFTER_DOUBTFUL_FRAME, /* with no module: inlined if the next line says so, else cut or junk */
} After;

typedef struct {
  Profile *profile;
  const PerfLayout *layout;
  LineReader *lines;
  PerfStack *stack;
  After after;
  uint64_t doubtful_line;
  bool follows_gap;
  bool has_stack_lines;
  int64_t first_ns; /* the time of the first sample that had one, or -1 */

  /* The sample that is being read. */
  bool is_open;
  bool has_header_frame;
  Id thread, metric;
  double weight;
  int64_t time_ns; /* since first_ns, or -1 */
} PerfReader;

static bool is_clock(const char *event) {
  size_t length = strcspn(event, ":/");
  return slice_equals((Slice){event, length}, "cpu-clock") ||
         slice_equals((Slice){event, length}, "task-clock");
}

static Id add_event(PerfReader *reader, const PerfHeader *header) {
  g_autofree char *name = header->event.length > 0
                              ? g_strndup(header->event.start, header->event.length)
                              : g_strdup(header->has_period ? "events" : "samples");
  const char *unit = header->has_period && is_clock(name) ? UNIT_NANOSECONDS : UNIT_COUNT;
  guint known_count = reader->profile->metrics->len;
  Id id = profile_add_metric(reader->profile, name, unit);
  Metric *metric = profile_metric(reader->profile, id);
  uint64_t period = header->has_period ? header->period : 1;
  metric->period = id == known_count || metric->period == period ? period : 0;
  return id;
}

/* Every stack has room for a weight of every event. */
static void check_event_count(const PerfReader *reader) {
  uint64_t events = reader->profile->metrics->len;
  if (events > MAX_EVENTS || events * reader->profile->traces->len > MAX_EVENT_WEIGHTS)
    fail(&reader->lines->error,
         "%s is past the limit of %d events, or of %d for events times distinct stacks; record "
         "fewer events",
         input_name(reader->lines->input), MAX_EVENTS, MAX_EVENT_WEIGHTS);
}

static Id add_thread(Profile *profile, const PerfHeader *header) {
  if (header->command.length == 0 && header->tid == 0)
    return NO_ID;
  g_autofree char *name =
      header->command.length ? g_strndup(header->command.start, header->command.length) : NULL;
  return profile_add_thread(
      profile, &(Thread){.name = name, .tid = header->tid, .pid = header->pid, .process = NO_ID});
}

static void close_sample(PerfReader *reader) {
  if (!reader->is_open)
    return;
  Trace trace = {.thread = reader->thread, .labels = NO_ID};
  perf_stack_finish(reader->stack, &trace);
  trace.is_past_stall = trace.activity == ACTIVITY_RUNNING &&
                        is_clock(profile_metric(reader->profile, reader->metric)->name);
  Event event = {profile_add_trace(reader->profile, &trace), reader->time_ns, reader->time_ns,
                 (Value){.weight = reader->weight, .samples = 1}};
  if (reader->time_ns < 0)
    profile_add_value(reader->profile, event.trace, reader->metric, event.value);
  else
    profile_add_event(reader->profile, reader->metric, &event);
  reader->is_open = false;
}

static void open_sample(PerfReader *reader, const PerfHeader *header) {
  close_sample(reader);
  reader->is_open = true;
  reader->thread = add_thread(reader->profile, header);
  reader->metric = add_event(reader, header);
  check_event_count(reader);
  reader->weight = header->has_period ? header->period : 1;
  if (header->has_time && reader->first_ns < 0)
    reader->first_ns = header->time_ns;
  reader->time_ns = header->has_time ? MAX(header->time_ns - reader->first_ns, 0) : -1;
  reader->has_header_frame = header->frame != NULL;
  if (header->frame)
    perf_stack_push(reader->stack, header->frame);
}

static void drop_doubtful_frame(PerfReader *reader) {
  if (reader->after != AFTER_DOUBTFUL_FRAME)
    return;
  perf_stack_truncate(reader->stack, perf_stack_depth(reader->stack) - 1);
  line_reader_skip(reader->lines, reader->doubtful_line);
  reader->after = AFTER_NOTHING;
}

static bool read_source(PerfReader *reader, const char *text) {
  PerfSource source;
  PerfHeader header;
  PerfFrame frame;
  if (reader->after == AFTER_NOTHING || !perf_parse_source(text, &source) ||
      perf_parse_header(text, &header) != HEADER_NONE ||
      (perf_parse_frame(text, &frame) && frame.symbol.length > 0))
    return false;
  if (!source.is_inlined)
    drop_doubtful_frame(reader);
  if (reader->after != AFTER_NOTHING)
    perf_stack_set_source(reader->stack, &source);
  reader->after = AFTER_NOTHING;
  return true;
}

static bool read_header(PerfReader *reader, const char *text) {
  PerfHeader header;
  if (reader->layout->header == HEADER_NONE ||
      perf_parse_header(text, &header) < reader->layout->header)
    return false;
  if (strstr(text, "PERF_RECORD_")) {
    close_sample(reader);
    return true;
  }
  open_sample(reader, &header);
  reader->after = reader->has_header_frame ? AFTER_FRAME : AFTER_NOTHING;
  return true;
}

/* Only where there are no headers does a blank line end a stack; others may be a user's. */
static bool read_frame(PerfReader *reader, const char *text) {
  const PerfLayout *layout = reader->layout;
  PerfFrame frame;
  bool is_headless = layout->header == HEADER_NONE;
  bool starts_stack =
      reader->has_header_frame ||
      (is_headless && (!reader->is_open || reader->follows_gap || !layout->has_gaps));
  if (starts_stack) {
    if (!perf_parse_frame(text, &frame) || (layout->frames_name_modules && !is_headless &&
                                            frame.module.length == 0 && !frame.is_inlined))
      return false;
    if (is_headless)
      open_sample(reader, &(PerfHeader){0});
    /* What looked like the header's frame was a data address. */
    perf_stack_truncate(reader->stack, 0);
    reader->has_header_frame = false;
  }
  PerfFrameKind kind = reader->is_open ? perf_stack_push(reader->stack, text) : NOT_A_FRAME;
  if (kind == NOT_A_FRAME)
    return false;
  reader->has_stack_lines |= !is_headless || layout->has_gaps;
  reader->after =
      kind == WHOLE_FRAME || !layout->frames_name_modules ? AFTER_FRAME : AFTER_DOUBTFUL_FRAME;
  reader->doubtful_line = reader->lines->number;
  if (!reader->lines->error)
    line_reader_check_depth(reader->lines, perf_stack_depth(reader->stack));
  return true;
}

static void read_line(PerfReader *reader, const char *text) {
  if (read_source(reader, text))
    return;
  drop_doubtful_frame(reader);
  reader->after = AFTER_NOTHING;
  if (read_header(reader, text) || read_frame(reader, text))
    return;
  line_reader_skip(reader->lines, reader->lines->number);
  /* This may have been a header, whose frames must not join the sample before it. */
  if (reader->follows_gap)
    close_sample(reader);
}

/* A thread's name may begin with # too. */
static bool is_comment(const char *text) {
  PerfHeader header;
  return text[0] == '#' &&
         (g_ascii_isspace(text[1]) || perf_parse_header(text, &header) != HEADER_TIMED);
}

bool read_perf(Input *input, const PerfLayout *layout, Profile *profile, GError **error) {
  g_autoptr(LineReader) lines = line_reader_new(input);
  g_autoptr(PerfStack) stack = perf_stack_new(profile);
  PerfReader reader = {
      .profile = profile, .layout = layout, .lines = lines, .stack = stack, .first_ns = -1};
  while (line_reader_next(lines)) {
    if (is_comment(lines->text))
      continue;
    if (*lines->text)
      read_line(&reader, lines->text);
    reader.follows_gap = !*lines->text;
  }
  drop_doubtful_frame(&reader);
  close_sample(&reader);
  if (profile->metrics->len == 0)
    profile_add_metric(profile, "samples", UNIT_COUNT);
  add_sums_over_cores(profile);
  profile->has_stacks = reader.has_stack_lines;
  return line_reader_finish(lines, "a sample or a frame as perf script prints it", error);
}
