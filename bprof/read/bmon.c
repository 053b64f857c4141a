#include "read/bmon.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/bmon_records.h"

#include <inttypes.h>

/* The frames of all stacks together. A small file can describe far more than memory holds. */
enum { MAX_TOTAL_FRAMES = 1 << 28 };

/* What a record became: its kind in the top bits, and an id below. 0 where no record starts. */
typedef uint32_t Slot;
enum { SLOT_ID_BITS = 29, SLOT_UNFINISHED = 7 };

typedef struct {
  Id caller; /* a node, or NO_ID */
  Id location;
  uint32_t depth;
} Node;

typedef struct {
  Id leaf;   /* a node, or NO_ID */
  Id thread; /* in Reader.threads */
  uint32_t flags;
  Value value;
} Count;

typedef struct {
  Records records;
  Profile *profile;
  GArray *slots;       /* by offset in words */
  GHashTable *modules; /* number -> id */
  GArray *threads;     /* only those with samples reach the profile */
  GArray *nodes, *counts;
  uint64_t total_frames;
  double unowned_ns; /* CPU time of processes that left no record */
  bool is_wall;
  bool has_unfinished; /* the writer was busy with a record */
} Reader;

static void reader_clear(Reader *reader) {
  g_array_unref(reader->slots);
  g_hash_table_unref(reader->modules);
  g_array_unref(reader->threads);
  g_array_unref(reader->nodes);
  g_array_unref(reader->counts);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reader, reader_clear)

static bool remember(Reader *reader, uint32_t kind, Id id) {
  guint word = reader->records.offset / BMON_WORD;
  g_array_set_size(reader->slots, word + 1);
  g_array_index(reader->slots, Slot, word) = kind << SLOT_ID_BITS | id;
  return true;
}

static bool skip_unfinished(Reader *reader) {
  reader->has_unfinished = true;
  return remember(reader, SLOT_UNFINISHED, 0);
}

static Slot slot_at(const Reader *reader, BmonRef ref) {
  return ref < reader->slots->len ? g_array_index(reader->slots, Slot, ref) : 0;
}

/* Only earlier records have slots, so references cannot form a cycle. */
static Id follow(const Reader *reader, BmonRef ref, BmonKind kind) {
  Slot slot = slot_at(reader, ref);
  return slot >> SLOT_ID_BITS == kind ? slot & ((1U << SLOT_ID_BITS) - 1) : NO_ID;
}

/* In a live file, a record may rest on one that was not whole yet when we read past it. */
static bool skip_or_refuse(Reader *reader, BmonRef ref, GError **error) {
  if (slot_at(reader, ref) >> SLOT_ID_BITS == SLOT_UNFINISHED)
    return skip_unfinished(reader);
  return records_corrupt(&reader->records, "a reference to no fitting record", error);
}

static Id module_numbered(const Reader *reader, uint32_t number) {
  void *id;
  bool is_known =
      g_hash_table_lookup_extended(reader->modules, GUINT_TO_POINTER(number), NULL, &id);
  return is_known ? GPOINTER_TO_UINT(id) : NO_ID;
}

static bool read_process(Reader *reader) {
  Process process = records_process(&reader->records);
  if (process.pid == 0) {
    reader->unowned_ns += process.cpu_ns;
    return true;
  }
  process.has_wall_time |= reader->is_wall;
  process.program = reader->records.process.program; /* a number until finish_processes */
  return remember(reader, BMON_PROCESS, profile_add_process(reader->profile, &process));
}

static bool read_module(Reader *reader, GError **error) {
  uint16_t number = reader->records.module.number;
  if (number == 0 || module_numbered(reader, number) != NO_ID)
    return records_corrupt(&reader->records, "a module number that is taken", error);
  Module module = records_module(&reader->records);
  if (module.build_id && module.build_id[strspn(module.build_id, "0123456789abcdef")])
    return records_corrupt(&reader->records, "a build id that is not hexadecimal", error);
  Id id = profile_add_module(reader->profile, &module);
  g_hash_table_insert(reader->modules, GUINT_TO_POINTER(number), GUINT_TO_POINTER(id));
  return true;
}

static bool read_thread(Reader *reader, GError **error) {
  const BmonThread *record = &reader->records.thread;
  Id process = follow(reader, record->process, BMON_PROCESS);
  if (process == NO_ID)
    return skip_or_refuse(reader, record->process, error);
  g_autofree char *name = g_strndup(record->name, sizeof record->name);
  Thread thread = {.name = *name ? intern(name) : NULL,
                   .tid = record->tid,
                   .pid = profile_process(reader->profile, process)->pid,
                   .process = process};
  g_array_append_val(reader->threads, thread);
  return remember(reader, BMON_THREAD, reader->threads->len - 1);
}

static uint32_t depth_of(const Reader *reader, Id node) {
  return node == NO_ID ? 0 : g_array_index(reader->nodes, Node, node).depth;
}

static bool read_frame(Reader *reader, GError **error) {
  const BmonFrame *record = &reader->records.frame;
  Node node = {.caller = follow(reader, record->caller, BMON_FRAME)};
  if (record->caller && node.caller == NO_ID)
    return skip_or_refuse(reader, record->caller, error);
  node.depth = depth_of(reader, node.caller) + 1;
  if (node.depth > MAX_STACK_DEPTH)
    return records_corrupt(&reader->records, "a stack deeper than the limit of 65536", error);

  uint32_t number = record->place >> BMON_ADDRESS_BITS;
  Location location = {.module = module_numbered(reader, number),
                       .address_kind = ADDRESS_ELF,
                       .address = record->place & BMON_ADDRESS_MASK};
  if (number && location.module == NO_ID)
    return reader->has_unfinished
               ? skip_unfinished(reader)
               : records_corrupt(&reader->records, "an address in no known module", error);
  node.location = profile_add_location(reader->profile, &location);
  g_array_append_val(reader->nodes, node);
  return remember(reader, BMON_FRAME, reader->nodes->len - 1);
}

static bool read_count(Reader *reader, GError **error) {
  const BmonCount *record = &reader->records.count;
  Count count = {.leaf = follow(reader, record->leaf, BMON_FRAME),
                 .thread = follow(reader, record->thread, BMON_THREAD),
                 .flags = record->flags,
                 .value = {.weight = record->weight_ns, .samples = record->samples}};
  if (record->leaf && count.leaf == NO_ID)
    return skip_or_refuse(reader, record->leaf, error);
  if (count.thread == NO_ID)
    return skip_or_refuse(reader, record->thread, error);
  if (record->weight_ns > INT64_MAX || record->samples > INT64_MAX)
    return records_corrupt(&reader->records, "an impossible count", error);
  if (record->weight_ns == 0 && record->samples == 0)
    return true;
  reader->total_frames += depth_of(reader, count.leaf);
  if (reader->total_frames > MAX_TOTAL_FRAMES)
    return fail(error,
                "%s has more than the limit of %d frames in all its stacks; "
                "record it again with a lower BPROF_DEPTH or BPROF_HZ",
                input_name(reader->records.input), MAX_TOTAL_FRAMES);
  g_array_append_val(reader->counts, count);
  return true;
}

static bool read_record(Reader *reader, GError **error) {
  switch (reader->records.record.kind) {
  case BMON_PENDING:
    return skip_unfinished(reader);
  case BMON_PROCESS:
    return read_process(reader);
  case BMON_MODULE:
    return read_module(reader, error);
  case BMON_THREAD:
    return read_thread(reader, error);
  case BMON_FRAME:
    return read_frame(reader, error);
  case BMON_COUNT:
    return read_count(reader, error);
  default:
    return true;
  }
}

/* A blank record is normal only while a process writes, or where it died writing. */
static bool was_cut(const Reader *reader) {
  if (reader->records.state != RECORDS_BLANK)
    return reader->records.state == RECORDS_CUT;
  for (Id id = 0; id < reader->profile->processes->len; id++)
    if (!profile_process(reader->profile, id)->has_exited)
      return false;
  return true;
}

static bool check_ending(Reader *reader, GError **error) {
  Records *records = &reader->records;
  const char *name = input_name(records->input);
  if (records->state == RECORDS_FAILED)
    return false;
  if (!was_cut(reader))
    return reader->profile->processes->len > 0 || records_corrupt(records, "no process", error);
  if (reader->counts->len == 0)
    return fail(error, "%s was cut short before its first sample; copy or record it again", name);
  note_warning("%s was cut short after %" PRIu64 " of %" PRIu64 " bytes, so samples are missing; "
               "copy or record it again",
               name, records->offset, records->end);
  return true;
}

static Id overflow_location(Profile *profile) {
  Function function = {.name = OVERFLOW_FUNCTION, .file = NO_ID};
  Frame frame = {.function = profile_add_function(profile, &function), .file = NO_ID};
  return profile_add_location(profile,
                              &(Location){.module = NO_ID, .frame_count = 1, .frames = &frame});
}

static const Thread *thread_of(const Reader *reader, const Count *count) {
  return &g_array_index(reader->threads, Thread, count->thread);
}

/* `stack` has room for the deepest one. */
static Id add_sample(const Reader *reader, const Count *count, Id *stack) {
  uint32_t depth = 0;
  for (Id id = count->leaf; id != NO_ID;) {
    const Node *node = &g_array_index(reader->nodes, Node, id);
    stack[depth++] = node->location;
    id = node->caller;
  }
  if ((count->flags & BMON_COUNT_OVERFLOW) && depth < MAX_STACK_DEPTH)
    stack[depth++] = overflow_location(reader->profile);
  Trace trace = {.locations = stack,
                 .depth = depth,
                 .thread = profile_add_thread(reader->profile, thread_of(reader, count)),
                 .labels = NO_ID,
                 .is_truncated = count->flags & BMON_COUNT_TRUNCATED};
  return profile_add_trace(reader->profile, &trace);
}

static void add_samples(const Reader *reader, Id cpu, Id wall) {
  Profile *profile = reader->profile;
  g_autofree Id *stack = g_new(Id, MAX_STACK_DEPTH);
  for (guint i = 0; i < reader->counts->len; i++) {
    const Count *count = &g_array_index(reader->counts, Count, i);
    bool is_waiting = count->flags & BMON_COUNT_WAITING;
    if (is_waiting && wall == NO_ID)
      continue;
    Id trace = add_sample(reader, count, stack);
    if (wall != NO_ID)
      profile_add_value(profile, trace, wall, count->value);
    if (is_waiting)
      continue;
    profile_add_value(profile, trace, cpu, count->value);
    Process *process = profile_process(profile, thread_of(reader, count)->process);
    process->cpu_samples += (uint64_t)count->value.samples;
    process->sampled_ns += (uint64_t)count->value.weight;
    if (count->flags & BMON_COUNT_OVERFLOW)
      process->overflow_ns += (uint64_t)count->value.weight;
  }
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b) {
  return b ? greatest_common_divisor(b, a % b) : a;
}

static void finish_processes(const Reader *reader) {
  Profile *profile = reader->profile;
  uint64_t period = 0;
  double unsampled = reader->unowned_ns;
  int64_t start = INT64_MAX, latest = 0;
  for (Id id = 0; id < profile->processes->len; id++) {
    Process *process = profile_process(profile, id);
    process->program = module_numbered(reader, process->program);
    if (process->program != NO_ID)
      profile_module(profile, process->program)->is_program = true;
    period = greatest_common_divisor(period, process->period_ns);
    unsampled += process_unsampled_ns(process);
    start = MIN(start, process->start_ns);
    latest = MAX(latest, process->latest_ns);
  }
  profile->start_ns = start;
  profile->duration_ns = latest - start;
  for (Id id = 0; id < profile->metrics->len; id++) {
    profile_metric(profile, id)->period = period;
    profile_metric(profile, id)->unsampled = unsampled;
  }
}

static void warn_of_losses(const Profile *profile, const char *name) {
  double overflow_ns = 0, unsignalled_ns = 0;
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    overflow_ns += process->overflow_ns;
    if (process->signal_was_lost)
      unsignalled_ns += process_unsampled_ns(process);
  }
  if (unsignalled_ns > 0)
    note_warning("%s lacks samples for %.2f s, because the program took the sampling signal for "
                 "itself; make it leave alone the signals that it does not use",
                 name, unsignalled_ns / 1e9);
  if (overflow_ns > 0)
    note_warning("%s filled up, so %.2f s are counted under " OVERFLOW_FUNCTION " and not on their "
                 "stacks; record again with a lower BPROF_HZ or BPROF_DEPTH",
                 name, overflow_ns / 1e9);
}

static bool has_wall_time(const Profile *profile) {
  for (Id id = 0; id < profile->processes->len; id++)
    if (profile_process(profile, id)->has_wall_time)
      return true;
  return false;
}

bool read_bmon_part(Input *input, bool is_wall, Profile *profile, GError **error) {
  g_auto(Reader) reader = {.profile = profile,
                           .is_wall = is_wall,
                           .slots = g_array_new(FALSE, TRUE, sizeof(Slot)),
                           .modules = g_hash_table_new(NULL, NULL),
                           .threads = g_array_new(FALSE, FALSE, sizeof(Thread)),
                           .nodes = g_array_new(FALSE, FALSE, sizeof(Node)),
                           .counts = g_array_new(FALSE, FALSE, sizeof(Count))};
  if (!records_start(&reader.records, input, error))
    return false;
  while (records_next(&reader.records, error))
    if (!read_record(&reader, error))
      return false;
  if (!check_ending(&reader, error))
    return false;

  Id cpu = profile_add_metric(profile, METRIC_CPU, UNIT_NANOSECONDS);
  Id wall = NO_ID;
  if (has_wall_time(profile))
    profile->metric = wall = profile_add_metric(profile, METRIC_WALL, UNIT_NANOSECONDS);
  profile->format = intern("bmon");
  add_samples(&reader, cpu, wall);
  finish_processes(&reader);
  return true;
}

bool read_bmon(Input *input, Profile *profile, GError **error) {
  if (!read_bmon_part(input, false, profile, error))
    return false;
  warn_of_losses(profile, input_name(input));
  return true;
}
