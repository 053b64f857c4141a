#include "record/wall/waits.h"

#include "base/intern.h"
#include "record/inside/preload.h"
#include "record/wall/preemption.h"

typedef struct {
  Profile *profile;
  Id wall;
  GHashTable *namesakes;   /* by pid: a GArray of the ids of the sampler's processes */
  GHashTable *inner_pids;  /* how many of the journal's processes see themselves under each */
  GHashTable *added;       /* by SeenProcess: the id, plus one, of a process that we added */
  GHashTable *threads;     /* by thread_key: an id plus one */
  GHashTable *stacks;      /* by WaitSite: a GArray of locations */
  GHashTable *preemptions; /* by thread_key: a Preemption */
} WaitFiller;

static void *thread_key(Id process, uint32_t tid) {
  return GSIZE_TO_POINTER((size_t)process << 32 | tid);
}

static GHashTable *table_of_arrays(void) {
  return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
}

static GArray *ids_at(GHashTable *table, const void *key) {
  GArray *ids = g_hash_table_lookup(table, key);
  if (!ids)
    g_hash_table_insert(table, (void *)key, ids = g_array_new(FALSE, FALSE, sizeof(Id)));
  return ids;
}

static void index_profile(const WaitFiller *filler, const Journal *journal) {
  const Profile *profile = filler->profile;
  for (Id id = 0; id < profile->processes->len; id++)
    g_array_append_val(
        ids_at(filler->namesakes, GUINT_TO_POINTER(profile_process(profile, id)->pid)), id);
  for (Id id = 0; id < profile->threads->len; id++) {
    const Thread *thread = profile_thread(profile, id);
    g_hash_table_insert(filler->threads, thread_key(thread->process, thread->tid),
                        GUINT_TO_POINTER(id + 1));
  }
  for (guint i = 0; i < journal->processes->len; i++) {
    void *key = GINT_TO_POINTER(((SeenProcess *)journal->processes->pdata[i])->inner_pid);
    g_hash_table_insert(
        filler->inner_pids, key,
        GUINT_TO_POINTER(GPOINTER_TO_UINT(g_hash_table_lookup(filler->inner_pids, key)) + 1));
  }
}

/* libbmon knows a process by the ids of its own PID namespace, and the kernel tells us ours. */
static bool uses_inner_ids(const Profile *profile) {
  return profile->processes->len > 0 && !profile_process(profile, 0)->is_from_outside;
}

/* Each exec begins a new process under the same id. NO_ID if the sampler has none, or if several
 * namespaces use that id, so that we cannot tell which is this one. */
static Id sampled_process(const WaitFiller *filler, const SeenProcess *seen, int64_t time_ns) {
  void *pid = GINT_TO_POINTER(uses_inner_ids(filler->profile) ? seen->inner_pid : seen->pid);
  if (pid != GINT_TO_POINTER(seen->pid) &&
      GPOINTER_TO_UINT(g_hash_table_lookup(filler->inner_pids, pid)) > 1)
    return NO_ID;
  const GArray *ids = g_hash_table_lookup(filler->namesakes, pid);
  Id best = NO_ID;
  int64_t best_ns = 0;
  for (guint i = 0; ids && i < ids->len; i++) {
    Id id = g_array_index(ids, Id, i);
    int64_t start_ns = profile_process(filler->profile, id)->start_ns;
    /* The last that had started by then, or else the first. */
    if (best == NO_ID ||
        (best_ns > time_ns ? start_ns < best_ns : start_ns > best_ns && start_ns <= time_ns)) {
      best = id;
      best_ns = start_ns;
    }
  }
  return best;
}

static Id process_of(const WaitFiller *filler, const SeenThread *thread, const Event *event) {
  const SeenProcess *seen = thread->process;
  Id id = sampled_process(filler, seen, event->from_ns + (event->to_ns - event->from_ns) / 2);
  if (id == NO_ID)
    id = GPOINTER_TO_UINT(g_hash_table_lookup(filler->added, seen)) - 1;
  if (id == NO_ID) {
    Process process = {.command = seen->command ? seen->command : thread->name,
                       .host = g_get_host_name(),
                       .program = NO_ID,
                       .pid = seen->pid,
                       .start_ns = event->from_ns,
                       .is_from_outside = !uses_inner_ids(filler->profile)};
    id = profile_add_process(filler->profile, &process);
    g_hash_table_insert(filler->added, (void *)seen, GUINT_TO_POINTER(id + 1));
  }
  /* A sampler knows a process to be alive only when it runs. */
  Process *process = profile_process(filler->profile, id);
  if (g_hash_table_contains(filler->added, seen))
    process->start_ns = MIN(process->start_ns, event->from_ns);
  if (!process->has_exited)
    process->latest_ns = MAX(process->latest_ns, event->to_ns);
  return id;
}

static Id thread_of(const WaitFiller *filler, const SeenThread *seen, const Event *event) {
  Thread thread = {.name = seen->name, .process = process_of(filler, seen, event)};
  thread.pid = profile_process(filler->profile, thread.process)->pid;
  thread.tid = thread.pid == (uint32_t)seen->process->pid ? seen->tid : seen->inner_tid;
  void *key = thread_key(thread.process, thread.tid);
  Id id = GPOINTER_TO_UINT(g_hash_table_lookup(filler->threads, key)) - 1;
  if (id == NO_ID) {
    id = profile_add_thread(filler->profile, &thread);
    g_hash_table_insert(filler->threads, key, GUINT_TO_POINTER(id + 1));
  }
  /* libbmon learns a name only from a thread that runs. */
  Thread *known = profile_thread(filler->profile, id);
  if (known->name == seen->process->name && seen->name[0])
    known->name = intern(seen->name);
  return id;
}

static bool is_in_preload(const StackPlace *place) {
  return place->module && g_str_equal(module_name(place->module), PRELOAD_NAME);
}

/* libbmon's frames are left out, unless the wait is its own: it calls the kernel without libc. */
static const GArray *stack_of(const WaitFiller *filler, const WaitSite *site) {
  GArray *stack = ids_at(filler->stacks, site);
  if (stack->len > 0)
    return stack;
  for (uint32_t i = 0; i < site->depth; i++) {
    const Module *module = site->places[i].module;
    if (is_in_preload(&site->places[i]) && !is_in_preload(&site->places[0]))
      continue;
    Location location = {.module = module ? profile_add_module(filler->profile, module) : NO_ID,
                         .address_kind = ADDRESS_ELF,
                         .address = site->places[i].address};
    Id id = profile_add_location(filler->profile, &location);
    g_array_append_val(stack, id);
  }
  return stack;
}

static Preemption *preemption_of(const WaitFiller *filler, Id id) {
  const Thread *thread = profile_thread(filler->profile, id);
  return g_hash_table_lookup(filler->preemptions, thread_key(thread->process, thread->tid));
}

static double sampled_share_of(const Process *process) {
  return 1 - (double)process_unsampled_ns(process) / (double)MAX(process->cpu_ns, 1);
}

static void add_preempted(const WaitFiller *filler, Id id, const Event *event) {
  const Thread *thread = profile_thread(filler->profile, id);
  if (!preemption_of(filler, id))
    g_hash_table_insert(
        filler->preemptions, thread_key(thread->process, thread->tid),
        preemption_new(id, sampled_share_of(profile_process(filler->profile, thread->process))));
  preemption_add_wait(preemption_of(filler, id), event);
}

static Activity activity_of(SpanKind kind) {
  if (kind == SPAN_UNEXPLAINED)
    return ACTIVITY_WAITING;
  return kind == SPAN_WOKEN ? ACTIVITY_RUNNABLE : ACTIVITY_BLOCKED;
}

static void add_span(const WaitFiller *filler, const Span *span, int64_t epoch_offset_ns) {
  const WaitSite *site = span->site;
  Event event = {.from_ns = span->from_ns + epoch_offset_ns,
                 .to_ns = span->to_ns + epoch_offset_ns,
                 .value = {.weight = span_true_ns(span), .samples = span->samples}};
  if (event.value.weight <= 0)
    return;
  Id thread = thread_of(filler, site->thread, &event);
  if (span->kind == SPAN_PREEMPTED) {
    add_preempted(filler, thread, &event);
    return;
  }
  const GArray *stack = stack_of(filler, site);
  Trace trace = {.locations = (const Id *)stack->data,
                 .depth = stack->len,
                 .thread = thread,
                 .labels = NO_ID,
                 .activity = activity_of(span->kind),
                 .is_truncated = site->is_truncated};
  if (trace.activity == ACTIVITY_BLOCKED)
    trace.system_call = site->system_call;
  event.trace = profile_add_trace(filler->profile, &trace);
  profile_add_event(filler->profile, filler->wall, &event);
}

static void add_running(const WaitFiller *filler, const Event *event) {
  profile_add_event(filler->profile, filler->wall, event);
  Preemption *preemption =
      preemption_of(filler, profile_trace(filler->profile, event->trace)->thread);
  if (preemption)
    preemption_add_run(preemption, event);
}

/* Wall time holds all of CPU time. A value without times may have arisen at any moment. */
static void add_cpu_time(const WaitFiller *filler, const Metric *cpu) {
  Profile *profile = filler->profile;
  Metric *wall = profile_metric(profile, filler->wall);
  wall->period = cpu->period;
  wall->unsampled = cpu->unsampled;
  g_array_append_vals(wall->losses, cpu->losses->data, cpu->losses->len);
  for (guint i = 0; metric_has_times(cpu) && i < cpu->events->len; i++)
    add_running(filler, &g_array_index(cpu->events, Event, i));
  for (Id id = 0; !metric_has_times(cpu) && id < cpu->values->len; id++) {
    const Thread *thread = profile_thread(profile, profile_trace(profile, id)->thread);
    const Process *process = profile_process(profile, thread->process);
    if (metric_value(cpu, id).weight > 0)
      add_running(filler,
                  &(Event){id, process->start_ns, process->latest_ns, metric_value(cpu, id)});
  }
}

void add_waits(Profile *profile, const Journal *journal, int64_t epoch_offset_ns) {
  Id cpu = profile_add_metric(profile, METRIC_CPU, UNIT_NANOSECONDS);
  g_autoptr(GHashTable) namesakes = table_of_arrays(), stacks = table_of_arrays();
  g_autoptr(GHashTable) inner_pids = g_hash_table_new(NULL, NULL),
                        added = g_hash_table_new(NULL, NULL),
                        threads = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) preemptions =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)preemption_free);
  WaitFiller filler = {profile,   profile_add_metric(profile, METRIC_WALL, UNIT_NANOSECONDS),
                       namesakes, inner_pids,
                       added,     threads,
                       stacks,    preemptions};
  index_profile(&filler, journal);
  for (guint i = 0; i < journal->spans->len; i++)
    add_span(&filler, &g_array_index(journal->spans, Span, i), epoch_offset_ns);
  add_cpu_time(&filler, profile_metric(profile, cpu));
  Preemption *preemption;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, preemptions);
       g_hash_table_iter_next(&iterator, NULL, (void **)&preemption);)
    preemption_share(preemption, profile, filler.wall);
  if (profile->metric == cpu)
    profile->metric = filler.wall;
}
