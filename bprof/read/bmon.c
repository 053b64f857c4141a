#include "read/bmon.h"

#include "base/errors.h"
#include "base/hash.h"
#include "base/notes.h"
#include "read/bmon_contents.h"
#include "read/bmon_records.h"

#include <inttypes.h>

/* The frames of all stacks together. A small file can describe far more than memory holds. */
enum { MAX_TOTAL_FRAMES = 1 << 28 };

/* No run makes so many, and sums of fewer cannot overflow. */
#define MAX_CALLS (UINT64_C(1) << 48)

/* Each metric costs memory for every stack. */
enum { MAX_NAMED_METRICS = 32 };

/* What a record became: its kind in the top bits, and an id below. 0 where no record starts. */
typedef uint32_t Slot;
enum { SLOT_ID_BITS = 29, SLOT_UNFINISHED = 7 };

typedef struct {
  Records records;
  Profile *profile;
  BmonContents contents;
  GArray *slots; /* by offset in words */
  /* By number: the id of a module, of a NamedMetric, and the name of a system call. */
  GHashTable *modules, *metrics, *system_calls;
  GHashTable *keys; /* from a CountKey to its id */
  uint64_t total_frames;
  bool has_unfinished; /* the writer was busy with a record */
} Reader;

static void reader_clear(Reader *reader) {
  g_array_unref(reader->slots);
  g_hash_table_unref(reader->modules);
  g_hash_table_unref(reader->metrics);
  g_hash_table_unref(reader->system_calls);
  g_hash_table_unref(reader->keys);
  bmon_contents_clear(&reader->contents);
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

/* The same for a number, of which we cannot tell where its record would be. */
static bool skip_or_refuse_number(Reader *reader, const char *fault, GError **error) {
  return reader->has_unfinished ? skip_unfinished(reader)
                                : records_corrupt(&reader->records, fault, error);
}

/* Ids are stored plus one, so that an absent key comes out as NO_ID. */
static Id id_at(GHashTable *table, const void *key) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(table, key)) - 1;
}

static void file_id(GHashTable *table, void *key, Id id) {
  g_hash_table_insert(table, key, GUINT_TO_POINTER(id + 1));
}

static Id module_numbered(const Reader *reader, uint32_t number) {
  return id_at(reader->modules, GUINT_TO_POINTER(number));
}

static bool read_process(Reader *reader) {
  Process process = records_process(&reader->records);
  reader->profile->is_repeated |= reader->records.process.flags & BMON_PROCESS_REPEATED;
  if (process.pid == 0) {
    reader->contents.unowned_ns += process.cpu_ns;
    return true;
  }
  process.program = reader->records.process.program; /* a number until find_programs */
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
  file_id(reader->modules, GUINT_TO_POINTER(number), id);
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
  g_array_append_val(reader->contents.threads, thread);
  return remember(reader, BMON_THREAD, reader->contents.threads->len - 1);
}

static bool read_pace(Reader *reader, GError **error) {
  const BmonPace *record = &reader->records.pace;
  Id process = follow(reader, record->process, BMON_PROCESS);
  if (process == NO_ID)
    return skip_or_refuse(reader, record->process, error);
  Pace *pace = &profile_process(reader->profile, process)->pace;
  pace->probes += (double)record->probes;
  pace->rate_sum += (double)record->rate_sum;
  return true;
}

static uint32_t depth_of(const Reader *reader, Id node) {
  return node == NO_ID ? 0 : g_array_index(reader->contents.nodes, TreeNode, node).depth;
}

/* NO_ID if its module is unknown. */
static Id location_of(const Reader *reader, uint64_t place) {
  uint32_t number = place >> BMON_ADDRESS_BITS;
  Location location = {.module = module_numbered(reader, number),
                       .address_kind = ADDRESS_ELF,
                       .address = place & BMON_ADDRESS_MASK};
  return number && location.module == NO_ID ? NO_ID
                                            : profile_add_location(reader->profile, &location);
}

static bool read_calls(Reader *reader, GError **error) {
  const BmonCalls *record = &reader->records.calls;
  Arc arc = {location_of(reader, record->caller), location_of(reader, record->callee),
             (int64_t)record->calls};
  if (arc.caller == NO_ID || arc.callee == NO_ID)
    return skip_or_refuse_number(reader, "a call in no known module", error);
  if (arc.calls > 0)
    g_array_append_val(reader->profile->arcs, arc);
  return record->calls < MAX_CALLS ||
         records_corrupt(&reader->records, "an impossible count of calls", error);
}

static bool read_frame(Reader *reader, GError **error) {
  const BmonFrame *record = &reader->records.frame;
  TreeNode node = {.caller = follow(reader, record->caller, BMON_FRAME)};
  if (record->caller && node.caller == NO_ID)
    return skip_or_refuse(reader, record->caller, error);
  node.depth = depth_of(reader, node.caller) + 1;
  if (node.depth > MAX_STACK_DEPTH)
    return records_corrupt(&reader->records, "a stack deeper than the limit of 65536", error);

  node.location = location_of(reader, record->place);
  if (node.location == NO_ID)
    return skip_or_refuse_number(reader, "an address in no known module", error);
  g_array_append_val(reader->contents.nodes, node);
  return remember(reader, BMON_FRAME, reader->contents.nodes->len - 1);
}

static bool read_metric(Reader *reader, GError **error) {
  Records *records = &reader->records;
  GArray *metrics = reader->contents.metrics;
  NamedMetric named = {records_text(records, 0), records_text(records, 1), records->metric};
  void *number = GUINT_TO_POINTER(named.record.number);
  Id known = id_at(reader->metrics, number);
  if (known != NO_ID && g_array_index(metrics, NamedMetric, known).name == named.name)
    return true; /* processes that share a file each name their metrics */
  if (!number || known != NO_ID)
    return records_corrupt(records, "a metric number that is taken", error);
  if (!named.name || !named.unit || g_str_equal(named.name, METRIC_CPU) ||
      g_str_equal(named.name, METRIC_WALL))
    return records_corrupt(records, "a metric with no name of its own", error);
  if (metrics->len == MAX_NAMED_METRICS)
    return fail(error, "%s has more than the limit of %d metrics; record fewer",
                input_name(records->input), MAX_NAMED_METRICS);
  file_id(reader->metrics, number, metrics->len);
  g_array_append_val(metrics, named);
  return true;
}

static bool read_system_call(Reader *reader) {
  g_hash_table_insert(reader->system_calls, GUINT_TO_POINTER(reader->records.system_call.number),
                      (void *)records_text(&reader->records, 0));
  return true;
}

static bool read_loss(Reader *reader, GError **error) {
  Records *records = &reader->records;
  const BmonLoss *record = &records->loss;
  RecordedLoss recorded = {
      .loss = {records_text(records, 0), records_text(records, 1), record->weight},
      .process = follow(reader, record->process, BMON_PROCESS),
      .metric = id_at(reader->metrics, GUINT_TO_POINTER(record->metric)),
      .takes_rest = record->flags & BMON_LOSS_REST};
  if (record->process && recorded.process == NO_ID)
    return skip_or_refuse(reader, record->process, error);
  if (record->metric && recorded.metric == NO_ID)
    return skip_or_refuse_number(reader, "a loss of no known metric", error);
  if (!recorded.loss.cause)
    return records_corrupt(records, "a loss with no cause", error);
  g_array_append_val(reader->contents.losses, recorded);
  return true;
}

static guint hash_key(const void *entry) {
  const CountKey *key = entry;
  return hash_mix(hash_mix(hash_mix(key->leaf, key->thread), key->flags),
                  (uintptr_t)key->system_call);
}

static gboolean keys_equal(const void *left, const void *right) {
  const CountKey *a = left, *b = right;
  return a->leaf == b->leaf && a->thread == b->thread && a->flags == b->flags &&
         a->system_call == b->system_call;
}

/* Timed counts repeat a key many times over, and its stack is spelt out only once. */
static Id intern_key(Reader *reader, const CountKey *key) {
  GPtrArray *keys = reader->contents.keys;
  Id id = id_at(reader->keys, key);
  if (id != NO_ID)
    return id;
  reader->total_frames += depth_of(reader, key->leaf);
  g_ptr_array_add(keys, g_memdup2(key, sizeof *key));
  file_id(reader->keys, keys->pdata[keys->len - 1], keys->len - 1);
  return keys->len - 1;
}

/* A value is read as a count is. */
static bool read_count(Reader *reader, GError **error) {
  const BmonCount *record = &reader->records.count;
  void *number = GUINT_TO_POINTER(record->flags >> BMON_COUNT_NUMBER_SHIFT);
  bool is_value = record->record.kind == BMON_VALUE;
  CountKey key = {.leaf = follow(reader, record->leaf, BMON_FRAME),
                  .thread = follow(reader, record->thread, BMON_THREAD),
                  .flags = record->flags &
                           ((BMON_COUNT_TIMED - 1) | BMON_COUNT_AT_STALL | BMON_COUNT_ALLOCATION)};
  Count count = {.metric = is_value ? id_at(reader->metrics, number) : NO_ID,
                 .is_timed = record->flags & BMON_COUNT_TIMED,
                 .from_ns = reader->records.timed.from_ns,
                 .to_ns = reader->records.timed.to_ns,
                 .value = {.weight = record->weight_ns, .samples = record->samples}};
  if (record->leaf && key.leaf == NO_ID)
    return skip_or_refuse(reader, record->leaf, error);
  if (key.thread == NO_ID)
    return skip_or_refuse(reader, record->thread, error);
  if (is_value && count.metric == NO_ID)
    return skip_or_refuse_number(reader, "a value of no known metric", error);
  if (record->weight_ns > INT64_MAX || record->samples > INT64_MAX)
    return records_corrupt(&reader->records, "an impossible count", error);
  if (record->weight_ns == 0 && record->samples == 0)
    return true;
  if (!is_value && number)
    key.system_call = g_hash_table_lookup(reader->system_calls, number);
  count.key = intern_key(reader, &key);
  if (reader->total_frames > MAX_TOTAL_FRAMES)
    return fail(error,
                "%s has more than the limit of %d frames in all its stacks; "
                "record it again with a lower BPROF_DEPTH or BPROF_HZ",
                input_name(reader->records.input), MAX_TOTAL_FRAMES);
  g_array_append_val(reader->contents.counts, count);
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
  case BMON_VALUE:
    return read_count(reader, error);
  case BMON_METRIC:
    return read_metric(reader, error);
  case BMON_LOSS:
    return read_loss(reader, error);
  case BMON_SYSTEM_CALL:
    return read_system_call(reader);
  case BMON_CALLS:
    return read_calls(reader, error);
  case BMON_PACE:
    return read_pace(reader, error);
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
  if (reader->contents.counts->len == 0)
    return fail(error, "%s was cut short before its first sample; copy or record it again", name);
  note_warning("%s was cut short after %" PRIu64 " of %" PRIu64 " bytes, so samples are missing; "
               "copy or record it again",
               name, records->offset, records->end);
  return true;
}

static void find_programs(const Reader *reader) {
  Profile *profile = reader->profile;
  for (Id id = 0; id < profile->processes->len; id++) {
    Process *process = profile_process(profile, id);
    process->program = module_numbered(reader, process->program);
    if (process->program != NO_ID)
      profile_module(profile, process->program)->is_program = true;
  }
}

static void warn_of_losses(const Profile *profile, const char *name) {
  double overflow_ns = 0;
  for (Id id = 0; id < profile->processes->len; id++)
    overflow_ns += profile_process(profile, id)->overflow_ns;
  if (overflow_ns > 0)
    note_warning("%s filled up, so %.2f s are counted under " OVERFLOW_FUNCTION " and not on their "
                 "stacks; record again with a lower BPROF_HZ or BPROF_DEPTH",
                 name, overflow_ns / 1e9);
}

bool read_bmon_part(Input *input, Profile *profile, GError **error) {
  g_auto(Reader) reader = {.profile = profile,
                           .slots = g_array_new(FALSE, TRUE, sizeof(Slot)),
                           .modules = g_hash_table_new(NULL, NULL),
                           .metrics = g_hash_table_new(NULL, NULL),
                           .system_calls = g_hash_table_new(NULL, NULL),
                           .keys = g_hash_table_new(hash_key, keys_equal),
                           .contents = bmon_contents_new()};
  if (!records_start(&reader.records, input, error))
    return false;
  while (records_next(&reader.records, error))
    if (!read_record(&reader, error))
      return false;
  if (!check_ending(&reader, error))
    return false;
  profile->format = intern("bmon");
  find_programs(&reader);
  bmon_contents_fill(&reader.contents, profile);
  return true;
}

bool read_bmon(Input *input, Profile *profile, GError **error) {
  if (!read_bmon_part(input, profile, error))
    return false;
  warn_of_losses(profile, input_name(input));
  return true;
}
