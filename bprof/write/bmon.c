/* Writes a profile as bmon.out: one call tree for all threads, and no spare room. */
#include "write/exports.h"

#include "base/errors.h"
#include "format/bmon_extras.h"
#include "write/rounding.h"

#include <math.h>

enum { MAX_TEXT_SIZE = 1 << 16 };

typedef struct {
  uint64_t place;
  BmonRef caller;
  BmonRef ref;
} Node;

typedef struct {
  const Profile *profile;
  const Metric *cpu, *wall; /* wall may be NULL */
  GString *bytes;
  BmonRef *processes, *threads; /* by id */
  BmonCount *blanks; /* by trace: its count with no weight; no thread until it is needed */
  GHashTable *nodes;
  GHashTable *system_calls; /* from a name to its number */
} Writer;

static guint hash_node(const void *key) {
  const Node *node = key;
  return ((node->place + ((uint64_t)node->caller << 24)) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}

static gboolean nodes_equal(const void *left, const void *right) {
  const Node *a = left, *b = right;
  return a->place == b->place && a->caller == b->caller;
}

static void writer_clear(Writer *writer) {
  g_string_free(writer->bytes, TRUE);
  g_free(writer->processes);
  g_free(writer->threads);
  g_free(writer->blanks);
  g_hash_table_unref(writer->nodes);
  g_hash_table_unref(writer->system_calls);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Writer, writer_clear)

/* `texts` is NULL, or the two strings that follow the fixed fields. */
static BmonRef append(Writer *writer, BmonKind kind, const void *fields, size_t size,
                      const char *const *texts) {
  GString *bytes = writer->bytes;
  size_t start = bytes->len;
  g_string_append_len(bytes, fields, size);
  for (int i = 0; texts && i < 2; i++) {
    const char *text = texts[i] ? texts[i] : "";
    g_string_append_len(bytes, text, strnlen(text, MAX_TEXT_SIZE));
    g_string_append_c(bytes, 0);
  }
  while (bytes->len % BMON_WORD != 0)
    g_string_append_c(bytes, 0);
  BmonRecord record = {.kind = kind, .words = (bytes->len - start) / BMON_WORD};
  memcpy(bytes->str + start, &record, sizeof record);
  return start / BMON_WORD;
}

static uint32_t module_number(Id module) {
  return module == NO_ID ? 0 : module + 1;
}

static uint64_t whole(double value) {
  return value > 0 ? (uint64_t)fmin(round(value), 0x1p62) : 0;
}

static uint32_t process_flags(const Process *process) {
  return (process->is_first ? BMON_PROCESS_FIRST : 0) |
         (process->has_exited ? BMON_PROCESS_EXITED : 0) |
         (process->perf_was_refused ? BMON_PROCESS_PERF_REFUSED : 0) |
         (process->is_from_outside ? BMON_PROCESS_OUTSIDE : 0) |
         (process->signal_was_lost ? BMON_PROCESS_SIGNAL_LOST : 0);
}

static BmonRef append_process(Writer *writer, const Process *process) {
  BmonProcess record = {.flags = process_flags(process) | (writer->wall ? BMON_PROCESS_WALL : 0) |
                                 (writer->profile->is_repeated ? BMON_PROCESS_REPEATED : 0),
                        .run_id = process->run_id,
                        .start_ns = process->start_ns,
                        .latest_ns = process->latest_ns,
                        .period_ns = process->period_ns,
                        .cpu_ns = process->cpu_ns,
                        .paused_ns = process->paused_ns,
                        .pid = process->pid,
                        .clock = process->uses_perf_clock ? BMON_CLOCK_PERF : BMON_CLOCK_TIMER,
                        .depth_limit = process->depth_limit,
                        .program = module_number(process->program),
                        .text_offset = sizeof record};
  return append(writer, BMON_PROCESS, &record, sizeof record,
                (const char *[]){process->host, process->command});
}

/* The CPU time in each process's samples. The caller frees it. */
static double *sum_by_process(const Writer *writer) {
  const Profile *profile = writer->profile;
  double *sums = g_new0(double, profile->processes->len);
  for (Id id = 0; id < profile->traces->len; id++)
    sums[profile_thread(profile, profile_trace(profile, id)->thread)->process] +=
        whole(metric_value(writer->cpu, id).weight);
  return sums;
}

/* libbmon looks at a file's first record alone to see whether it overlapped its own run. */
static void append_summary(Writer *writer) {
  const Profile *profile = writer->profile;
  Process summary = {.program = NO_ID, .start_ns = INT64_MAX};
  double unowned_ns = writer->cpu->unsampled;
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    summary.start_ns = MIN(summary.start_ns, process->start_ns);
    summary.latest_ns = MAX(summary.latest_ns, process->latest_ns);
    unowned_ns -= process_unsampled_ns(process);
  }
  summary.cpu_ns = whole(unowned_ns);
  append_process(writer, &summary);
}

static void append_processes(Writer *writer) {
  const Profile *profile = writer->profile;
  g_autofree double *kept_ns = sum_by_process(writer);
  append_summary(writer);
  for (Id id = 0; id < profile->processes->len; id++) {
    Process process = *profile_process(profile, id);
    /* What a filter dropped must not come back as time that was not sampled. */
    process.cpu_ns = whole((double)process.cpu_ns - process.sampled_ns + kept_ns[id]);
    writer->processes[id] = append_process(writer, &process);
    BmonPace pace = {.process = writer->processes[id],
                     .probes = whole(process.pace.probes),
                     .rate_sum = whole(process.pace.rate_sum)};
    if (pace.probes > 0)
      append(writer, BMON_PACE, &pace, sizeof pace, NULL);
  }
}

static void append_modules(Writer *writer) {
  for (Id id = 0; id < writer->profile->modules->len; id++) {
    const Module *module = profile_module(writer->profile, id);
    BmonModule record = {.number = module_number(id),
                         .text_offset = sizeof record,
                         .file_size = module->file_size,
                         .mtime_ns = module->mtime_ns,
                         .code_hash = module->code_hash};
    /* ".." must stay: behind a symbolic link, only the file system knows where it leads. */
    g_autofree char *current = g_get_current_dir();
    g_autofree char *path = module->path[0] == '[' || module->path[0] == '/'
                                ? g_strdup(module->path)
                                : g_build_filename(current, module->path, NULL);
    append(writer, BMON_MODULE, &record, sizeof record, (const char *[]){path, module->build_id});
  }
}

static void append_threads(Writer *writer) {
  for (Id id = 0; id < writer->profile->threads->len; id++) {
    const Thread *thread = profile_thread(writer->profile, id);
    BmonThread record = {.process = writer->processes[thread->process], .tid = thread->tid};
    if (thread->name)
      memcpy(record.name, thread->name, strnlen(thread->name, sizeof record.name));
    writer->threads[id] = append(writer, BMON_THREAD, &record, sizeof record, NULL);
  }
}

static uint64_t place_of(const Location *location) {
  return (uint64_t)module_number(location->module) << BMON_ADDRESS_BITS |
         (location->address & BMON_ADDRESS_MASK);
}

static void append_calls(Writer *writer) {
  const Profile *profile = writer->profile;
  for (guint i = 0; i < profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    BmonCalls record = {
        .caller = arc->caller == NO_ID ? 0 : place_of(profile_location(profile, arc->caller)),
        .callee = place_of(profile_location(profile, arc->callee)),
        .calls = arc->calls};
    append(writer, BMON_CALLS, &record, sizeof record, NULL);
  }
}

static BmonRef intern_frame(Writer *writer, BmonRef caller, const Location *location) {
  Node key = {.caller = caller, .place = place_of(location)};
  const Node *known = g_hash_table_lookup(writer->nodes, &key);
  if (known)
    return known->ref;
  BmonFrame record = {.caller = caller, .place = key.place};
  key.ref = append(writer, BMON_FRAME, &record, sizeof record, NULL);
  g_hash_table_add(writer->nodes, g_memdup2(&key, sizeof key));
  return key.ref;
}

static bool is_overflow(const Profile *profile, const Location *location) {
  return location->frame_count > 0 &&
         g_str_equal(profile_function(profile, location->frames[0].function)->name,
                     OVERFLOW_FUNCTION);
}

static uint32_t system_call_number(Writer *writer, const char *name) {
  uint32_t number = GPOINTER_TO_UINT(g_hash_table_lookup(writer->system_calls, name));
  if (!name || number || g_hash_table_size(writer->system_calls) == UINT16_MAX)
    return number;
  BmonSystemCall record = {.number = g_hash_table_size(writer->system_calls) + 1,
                           .text_offset = sizeof record};
  append(writer, BMON_SYSTEM_CALL, &record, sizeof record, (const char *[]){name, NULL});
  g_hash_table_insert(writer->system_calls, (void *)name, GUINT_TO_POINTER(record.number));
  return record.number;
}

static uint32_t leaf_flag(const Trace *trace) {
  if (trace->is_past_stall)
    return trace->may_be_fault ? 0 : BMON_COUNT_PAST_STALL;
  return trace->activity == ACTIVITY_RUNNING ? BMON_COUNT_AT_STALL : 0;
}

/* Appends the frames of a trace when it is first needed. */
static BmonCount blank_count(Writer *writer, Id id) {
  BmonCount *count = &writer->blanks[id];
  if (count->thread)
    return *count;
  const Trace *trace = profile_trace(writer->profile, id);
  count->thread = writer->threads[trace->thread];
  count->flags = count_flags_of(trace->activity) |
                 (trace->is_truncated ? BMON_COUNT_TRUNCATED : 0) |
                 (trace->is_allocation ? BMON_COUNT_ALLOCATION : 0) | leaf_flag(trace);
  for (uint32_t i = trace->depth; i-- > 0;) {
    const Location *location = profile_location(writer->profile, trace->locations[i]);
    if (location->address_kind != ADDRESS_NONE)
      count->leaf = intern_frame(writer, count->leaf, location);
    else if (is_overflow(writer->profile, location))
      count->flags |= BMON_COUNT_OVERFLOW;
  }
  return *count;
}

/* The records of one metric. Those of wall time hold only what CPU time does not. */
typedef struct {
  const Metric *metric;
  uint16_t number; /* 0 for CPU and wall time */
  Value carry;     /* what rounding has left over */
} Series;

static void append_count(Writer *writer, Series *series, const Event *event, bool is_timed) {
  uint64_t samples = whole(round_with_carry(event->value.samples, &series->carry.samples));
  uint64_t weight = whole(round_with_carry(event->value.weight, &series->carry.weight));
  if ((samples == 0 && weight == 0) || writer->bytes->len > BMON_SIZE_LIMIT)
    return;
  const Profile *profile = writer->profile;
  const Trace *trace = profile_trace(profile, event->trace);
  BmonTimedCount record = {.count = blank_count(writer, event->trace)};
  record.count.samples = samples;
  record.count.weight_ns = weight;
  uint32_t number =
      series->number ? series->number : system_call_number(writer, trace->system_call);
  record.count.flags |= number << BMON_COUNT_NUMBER_SHIFT |
                        (series->metric == writer->wall ? BMON_COUNT_WAITING : 0) |
                        (is_timed ? BMON_COUNT_TIMED : 0);
  int64_t start_ns =
      profile_process(profile, profile_thread(profile, trace->thread)->process)->start_ns;
  record.from_ns = MAX(event->from_ns, start_ns) - start_ns;
  record.to_ns = MAX(event->to_ns, start_ns) - start_ns;
  append(writer, series->number ? BMON_VALUE : BMON_COUNT, &record,
         is_timed ? sizeof record : sizeof record.count, NULL);
}

/* Whether a trace's part in this series is written as its events, rather than as one sum. */
static bool has_own_events(const Writer *writer, const Series *series, Id trace) {
  return metric_has_times(series->metric) &&
         (series->metric != writer->wall ||
          activity_is_waiting(profile_trace(writer->profile, trace)->activity));
}

static void append_series(Writer *writer, Series series) {
  const Metric *metric = series.metric;
  for (guint i = 0; i < metric->events->len; i++) {
    const Event *event = &g_array_index(metric->events, Event, i);
    if (has_own_events(writer, &series, event->trace))
      append_count(writer, &series, event, true);
  }
  for (Id id = 0; id < writer->profile->traces->len; id++) {
    Value value = metric_value(metric, id);
    Value cpu = metric == writer->wall ? metric_value(writer->cpu, id) : (Value){0};
    Event sum = {.trace = id, .value = {value.weight - cpu.weight, value.samples - cpu.samples}};
    if (!has_own_events(writer, &series, id))
      append_count(writer, &series, &sum, false);
  }
}

static void append_losses(Writer *writer, const Metric *metric, uint16_t number) {
  for (guint i = 0; i < metric->losses->len; i++) {
    const Loss *loss = &g_array_index(metric->losses, Loss, i);
    BmonLoss record = {
        .metric = number, .text_offset = sizeof record, .weight = whole(loss->weight)};
    append(writer, BMON_LOSS, &record, sizeof record, (const char *[]){loss->cause, loss->detail});
  }
}

static void append_metric(Writer *writer, Id id) {
  const Metric *metric = profile_metric(writer->profile, id);
  uint16_t number = metric == writer->cpu || metric == writer->wall ? 0 : id + 1;
  BmonMetric record = {.number = number,
                       .text_offset = sizeof record,
                       .flags = id == writer->profile->metric ? BMON_METRIC_SHOWN : 0,
                       .period = metric->period,
                       .unsampled = whole(metric->unsampled)};
  if (number)
    append(writer, BMON_METRIC, &record, sizeof record,
           (const char *[]){metric->name, metric->unit});
  if (metric != writer->wall)
    append_losses(writer, metric, number);
  append_series(writer, (Series){.metric = metric, .number = number});
}

/* The format holds addresses, each in a thread of a known process. Only our recorders give that. */
static bool is_all_recorded(const Profile *profile) {
  if (profile->processes->len == 0 || profile_find_metric(profile, METRIC_CPU) == NO_ID)
    return false;
  for (Id id = 0; id < profile->threads->len; id++)
    if (profile_thread(profile, id)->process == NO_ID)
      return false;
  for (Id id = 0; id < profile->traces->len; id++)
    if (profile_trace(profile, id)->thread == NO_ID)
      return false;
  return true;
}

static bool check_profile(const Profile *profile, GError **error) {
  if (profile->has_base)
    return fail(error, "the bmon format cannot hold a difference; leave out --base, "
                       "or use --export=pprof");
  if (!is_all_recorded(profile))
    return fail(error, "--export=bmon takes only bmon.out files as input; "
                       "use --export=pprof for profiles of other formats");
  if (profile->modules->len > UINT16_MAX)
    return fail(error,
                "the bmon format holds at most %d programs and libraries; "
                "use --export=pprof",
                UINT16_MAX);
  return true;
}

bool write_bmon(const Profile *profile, FILE *out, GError **error) {
  if (!check_profile(profile, error))
    return false;
  Id wall = profile_find_metric(profile, METRIC_WALL);
  BmonHeader header = {.magic = BMON_MAGIC, .version = BMON_VERSION, .header_size = sizeof header};
  g_auto(Writer) writer = {
      .profile = profile,
      .cpu = profile_metric(profile, profile_find_metric(profile, METRIC_CPU)),
      .wall = wall == NO_ID ? NULL : profile_metric(profile, wall),
      .bytes = g_string_new_len((const char *)&header, sizeof header),
      .processes = g_new(BmonRef, profile->processes->len),
      .threads = g_new(BmonRef, profile->threads->len),
      .blanks = g_new0(BmonCount, profile->traces->len),
      .system_calls = g_hash_table_new(NULL, NULL),
      .nodes = g_hash_table_new_full(hash_node, nodes_equal, g_free, NULL),
  };
  append_processes(&writer);
  append_modules(&writer);
  append_threads(&writer);
  append_calls(&writer);
  for (Id id = 0; id < profile->metrics->len; id++)
    append_metric(&writer, id);
  if (writer.bytes->len > BMON_SIZE_LIMIT)
    return fail(error,
                "the profile is past the bmon format's limit of %d GiB; "
                "merge fewer files, or use --export=pprof",
                (int)(BMON_SIZE_LIMIT >> 30));
  header.used = writer.bytes->len;
  memcpy(writer.bytes->str, &header, sizeof header);
  fwrite(writer.bytes->str, 1, writer.bytes->len, out);
  return true;
}
