#include "record/outside/converter.h"

#include "record/clock.h"

#include <sys/sysmacros.h>

/* Throttling ends at the next tick. If it seems to last longer, the thread was not running. */
#define LONGEST_TICK_NS (10 * MILLISECOND_NS)

/* Finding a place's location in the profile would be the slowest step for each frame, so we
 * remember the last place that fell into each of these slots. */
typedef struct {
  StackPlace place;
  Id location;
} Seen;
enum { SEEN_COUNT = 4093 };

struct Converter {
  Family *family;
  SampleLog *log;
  int64_t start_ns;
  Receipts receipts;
  GHashTable *throttled_since; /* by stream */
  GArray *places, *locations;  /* of the sample at hand */
  Seen seen[SEEN_COUNT];
};

Converter *converter_new(Family *family, SampleLog *log) {
  Converter *converter = g_new0(Converter, 1);
  converter->family = family;
  converter->log = log;
  converter->start_ns = INT64_MAX;
  converter->throttled_since = g_hash_table_new(NULL, NULL);
  converter->places = g_array_new(FALSE, FALSE, sizeof(StackPlace));
  converter->locations = g_array_new(FALSE, FALSE, sizeof(Id));
  Profile *profile = family->profile;
  profile_add_metric(profile, METRIC_CPU, UNIT_NANOSECONDS);
  if (family->plan->event)
    profile->metric = profile_add_metric(profile, family->plan->event->name, UNIT_COUNT);
  return converter;
}

void converter_free(Converter *converter) {
  g_hash_table_unref(converter->throttled_since);
  g_array_unref(converter->places);
  g_array_unref(converter->locations);
  g_free(converter);
}

void converter_begin(Converter *converter, int64_t now) {
  converter->start_ns = now;
  converter->receipts = (Receipts){0};
}

const Receipts *converter_receipts(const Converter *converter) {
  return &converter->receipts;
}

/* A record, and whom it is about. */
typedef struct {
  const RecordHeader *record;
  const Origin *origin;
  Source source;
  void *stream; /* a key for its ring and source together */
  int64_t time;
  Member *member;
  Task *task;
} Arrival;

/* A thread that starts while we attach may inherit counters, and get its own from us too. We cannot
 * tell until both report, so in each stream we heed only the one that reported first. */
static bool is_repeat(const Arrival *arrival) {
  Task *task = arrival->task;
  void *counter = GSIZE_TO_POINTER(arrival->origin->counter);
  if (!task->counters)
    task->counters = g_hash_table_new(NULL, NULL);
  void *first = g_hash_table_lookup(task->counters, arrival->stream);
  if (!first)
    g_hash_table_insert(task->counters, arrival->stream, counter);
  return first && first != counter;
}

static Id location_of(Converter *converter, const StackPlace *place) {
  Seen *seen = &converter->seen[place->address % SEEN_COUNT];
  if (!place->module || seen->place.module != place->module ||
      seen->place.address != place->address) {
    Location location = {.module = family_module(converter->family, place->module),
                         .address_kind = ADDRESS_ELF,
                         .address = place->address};
    *seen = (Seen){*place, profile_add_location(converter->family->profile, &location)};
  }
  return seen->location;
}

/* An interrupt waits for the stalled instruction to finish. Counts of other events are no measure
 * of stalls, and a fault tells its own instruction. */
static bool is_past_stall(const Plan *plan, Source source, const StackSample *sample) {
  return !sample->is_in_kernel &&
         (source == SOURCE_CLOCK || (plan->event->type == PERF_TYPE_HARDWARE &&
                                     plan->event->config == PERF_COUNT_HW_CPU_CYCLES));
}

static Id add_trace(Converter *converter, const Arrival *arrival, const StackSample *sample) {
  Family *family = converter->family;
  GArray *places = converter->places;
  StackOutcome outcome = unwind_copied_stack(sample, arrival->member->mappings, places);
  converter->receipts.stacks[outcome]++;
  g_array_set_size(converter->locations, places->len);
  for (guint i = 0; i < places->len; i++)
    g_array_index(converter->locations, Id, i) =
        location_of(converter, &g_array_index(places, StackPlace, i));
  Trace trace = {.locations = (const Id *)converter->locations->data,
                 .depth = places->len,
                 .thread = family_thread(family, arrival->member, arrival->task),
                 .labels = NO_ID,
                 .activity = sample->is_in_kernel ? ACTIVITY_KERNEL : ACTIVITY_RUNNING,
                 .is_past_stall = is_past_stall(family->plan, arrival->source, sample),
                 .is_truncated = outcome != STACK_WHOLE};
  if (!arrival->task->traces)
    arrival->task->traces = g_hash_table_new(NULL, NULL);
  return sample_log_add_trace(converter->log, &trace, arrival->task->traces);
}

static void take_sample(Converter *converter, const Arrival *arrival) {
  Family *family = converter->family;
  Source source = arrival->source;
  StackSample sample = read_sample(family->plan, arrival->record);
  if (is_repeat(arrival)) {
    converter->receipts.sources[source].repeated_weight += sample.weight;
    return;
  }
  if (arrival->member->is_stale)
    family_refresh(family, arrival->member, arrival->time);
  int64_t time_ns = arrival->time + family->epoch_ns;
  Event event = {.trace = add_trace(converter, arrival, &sample),
                 .from_ns = time_ns,
                 .to_ns = time_ns,
                 .value = {.weight = sample.weight, .samples = 1}};
  sample_log_add_event(converter->log, source, &event);
  converter->receipts.sources[source].samples++;
  converter->receipts.sources[source].weight += sample.weight;
  Process *process = profile_process(family->profile, arrival->member->process);
  process->latest_ns = MAX(process->latest_ns, time_ns);
  if (source == SOURCE_CLOCK) {
    process->cpu_samples++;
    process->sampled_ns += sample.weight;
  }
}

static void take_mapping(Family *family, const Arrival *arrival) {
  const MappingRecord *record = (const MappingRecord *)arrival->record;
  Mapping mapping = {.start = record->start,
                     .end = record->start + record->size,
                     .offset = record->inode ? record->offset : 0,
                     .device = makedev(record->major, record->minor),
                     .inode = record->inode,
                     .path = record->path,
                     .is_executable = true};
  family_map(family, arrival->member, arrival->task->tid, &mapping, arrival->time);
}

/* One thread may name another. */
static void take_name(Family *family, const Arrival *arrival) {
  const NameRecord *record = (const NameRecord *)arrival->record;
  if (record->header.misc & PERF_RECORD_MISC_COMM_EXEC)
    family_exec(family, arrival->member, arrival->time);
  family_rename(family, family_task(family, arrival->member, (pid_t)record->tid), record->name);
}

static void take_news_of_thread(Converter *converter, Arrival *arrival) {
  Family *family = converter->family;
  const TaskRecord *record = (const TaskRecord *)arrival->record;
  uint32_t type = record->header.type;
  arrival->member = family_member(family, (pid_t)arrival->origin->pid, arrival->time);
  if (type == PERF_RECORD_EXIT) {
    family_exit(family, arrival->member, (pid_t)record->tid, arrival->time);
    return;
  }
  arrival->task = family_task(family, arrival->member, (pid_t)arrival->origin->tid);
  if (type == PERF_RECORD_SAMPLE)
    take_sample(converter, arrival);
  else if (is_repeat(arrival))
    return;
  else if (type == PERF_RECORD_MMAP2)
    take_mapping(family, arrival);
  else if (type == PERF_RECORD_COMM)
    take_name(family, arrival);
  else
    family_fork(family, arrival->member, arrival->task, (pid_t)record->pid, (pid_t)record->tid,
                arrival->time);
}

static void end_throttling(Converter *converter, const Arrival *arrival) {
  void *since;
  if (g_hash_table_steal_extended(converter->throttled_since, arrival->stream, NULL, &since))
    converter->receipts.sources[arrival->source].throttled_ns +=
        MIN(arrival->time - (int64_t)GPOINTER_TO_SIZE(since), LONGEST_TICK_NS);
}

void converter_take(Converter *converter, const RecordHeader *record, unsigned ring,
                    Source source) {
  const Origin *origin = origin_of(record);
  Arrival arrival = {.record = record,
                     .origin = origin,
                     .source = source,
                     .stream = GUINT_TO_POINTER(ring * SOURCE_COUNT + source),
                     .time = (int64_t)origin->time_ns};
  switch (record->type) {
  case PERF_RECORD_SAMPLE:
    if (arrival.time >= converter->start_ns)
      take_news_of_thread(converter, &arrival);
    break;
  case PERF_RECORD_MMAP2:
  case PERF_RECORD_COMM:
  case PERF_RECORD_FORK:
  case PERF_RECORD_EXIT:
    take_news_of_thread(converter, &arrival);
    break;
  case PERF_RECORD_LOST:
    converter->receipts.lost_records += ((const LostRecord *)record)->count;
    family_doubt_mappings(converter->family);
    break;
  case PERF_RECORD_THROTTLE:
    g_hash_table_insert(converter->throttled_since, arrival.stream, GSIZE_TO_POINTER(arrival.time));
    break;
  case PERF_RECORD_UNTHROTTLE:
    end_throttling(converter, &arrival);
    break;
  default:
    break;
  }
}
