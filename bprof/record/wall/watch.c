#include "record/wall/watch.h"

#include "read/bmon.h"
#include "read/bmon_files.h"
#include "read/bmon_records.h"
#include "record/clock.h"
#include "record/inside/preload.h"
#include "record/wall/ledger.h"
#include "record/wall/preemption.h"

#include <errno.h>
#include <signal.h>

/* How finely time in the run queue follows the program from one phase to the next. Each epoch
 * reads the process's file, so epochs grow where that would take over one part in EPOCH_RATIO. */
#define EPOCH_NS (50 * MILLISECOND_NS)
enum { EPOCH_RATIO = 50 };

struct Watch {
  Process process;
  char *name; /* of its file */
  bool has_ended;
  uint64_t record_offset;  /* of its process record, in the file */
  uint64_t record_address; /* and in its memory; 0 until found */
  AddressSpace *space;
  Preemption *preemption;
  GArray *tids;
  GHashTable *ledgers; /* by thread id, ended threads too */
  GArray *places;
  bool has_stirred; /* the last look found that a thread had run, which may start another */
  bool has_run_in_epoch;
  int64_t epoch_end_ns;
};

static bool read_process(Watch *watch, const char *path) {
  g_autoptr(Input) input = open_live_file(path, NULL);
  Records records;
  if (!input || !records_start(&records, input, NULL))
    return false;
  while (records_next(&records, NULL))
    if (records.record.kind == BMON_PROCESS) {
      watch->process = records_process(&records);
      watch->record_offset = records.offset;
      return true;
    }
  return false;
}

Watch *watch_new(const char *path, UnwindTables *tables) {
  Watch watch = {.has_stirred = true};
  if (!read_process(&watch, path))
    return NULL;
  watch.name = g_path_get_basename(path);
  watch.space = space_new(tables);
  watch.preemption = preemption_new(path);
  watch.tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  watch.ledgers = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)ledger_free);
  watch.places = g_array_new(FALSE, FALSE, sizeof(StackPlace));
  watch.epoch_end_ns = now_ns() + EPOCH_NS;
  return g_memdup2(&watch, sizeof watch);
}

void watch_free(Watch *watch) {
  g_array_unref(watch->places);
  g_hash_table_unref(watch->ledgers);
  g_array_unref(watch->tids);
  preemption_free(watch->preemption);
  space_free(watch->space);
  g_free(watch->name);
  g_free(watch);
}

const Process *watch_process(const Watch *watch) {
  return &watch->process;
}

bool watch_has_seen_process(const Watch *watch) {
  return watch->record_address != 0;
}

static bool read_live_record(const Watch *watch, pid_t tid, BmonProcess *record) {
  return watch->record_address &&
         read_memory_of(tid, watch->record_address, record, sizeof *record) &&
         record->pid == watch->process.pid && record->start_ns == watch->process.start_ns;
}

/* The process is the one that we know for as long as it has its file in memory. Any thread may
 * have ended, the main one too. */
static WatchState find_process(Watch *watch, BmonProcess *record) {
  pid_t pid = watch->process.pid;
  if (!watch->has_stirred && read_live_record(watch, pid, record))
    return WATCH_RUNNING;
  proc_threads(pid, watch->tids);
  for (guint i = 0; i < watch->tids->len; i++) {
    pid_t tid = g_array_index(watch->tids, pid_t, i);
    if (read_live_record(watch, tid, record))
      return WATCH_RUNNING;
    uint64_t mapping = space_find_file(tid, watch->name);
    if (mapping)
      watch->record_address = mapping + watch->record_offset;
    if (mapping && read_live_record(watch, tid, record))
      return WATCH_RUNNING;
    if ((mapping && errno == EPERM) ||
        proc_thread_state(pid, tid, &(ThreadStop){0}) == THREAD_FORBIDDEN)
      return WATCH_FORBIDDEN;
  }
  return WATCH_ENDED;
}

static Ledger *ledger_of(Watch *watch, pid_t tid) {
  Ledger *ledger = g_hash_table_lookup(watch->ledgers, GINT_TO_POINTER(tid));
  if (!ledger)
    g_hash_table_insert(watch->ledgers, GINT_TO_POINTER(tid), ledger = ledger_new(tid));
  return ledger;
}

static bool take_look(pid_t pid, pid_t tid, Look *look) {
  if (!proc_schedule(pid, tid, &look->schedule))
    return false;
  look->time_ns = now_ns();
  return true;
}

/* A stack counts only if the thread stood still while we read it. Just dropping the others would
 * favour long waits, so we try again at once: a brief wait is mostly followed by its like. */
static ThreadState catch_blocked(Watch *watch, pid_t tid, Look *look, bool *is_whole) {
  enum { ATTEMPTS = 6 };
  pid_t pid = watch->process.pid;
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    ThreadStop stop;
    Schedule before = look->schedule;
    ThreadState state = proc_thread_state(pid, tid, &stop);
    if (state == THREAD_BLOCKED)
      *is_whole =
          unwind_thread(watch->space, tid, &stop, watch->process.depth_limit, watch->places);
    else if (attempt == 0)
      return state;
    if (!take_look(pid, tid, look))
      return THREAD_GONE;
    if (state == THREAD_BLOCKED && schedule_is_unchanged(&before, &look->schedule))
      return state;
  }
  return THREAD_RUNNABLE;
}

static void look_at_thread(Watch *watch, Ledger *ledger, int64_t interval_ns) {
  Look look = {.interval_ns = interval_ns};
  if (!take_look(watch->process.pid, ledger->tid, &look) || ledger_book_if_unmoved(ledger, &look))
    return;
  watch->has_stirred = watch->has_run_in_epoch = true;
  bool is_whole = true;
  ThreadState state = catch_blocked(watch, ledger->tid, &look, &is_whole);
  bool is_blocked = state == THREAD_BLOCKED;
  if (is_blocked || state == THREAD_RUNNABLE)
    ledger_book(ledger, &look, is_blocked ? watch->places : NULL, !is_whole);
  else
    ledger_skip(ledger);
  if (is_blocked && ledger->current->samples == 1)
    proc_thread_name(watch->process.pid, ledger->tid, ledger->name);
}

static void end_epoch(Watch *watch) {
  int64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  for (guint i = 0; i < watch->tids->len; i++) {
    Ledger *ledger = ledger_of(watch, g_array_index(watch->tids, pid_t, i));
    Switches switches;
    if (ledger->ready_ns > 0 && proc_switches(watch->process.pid, ledger->tid, &switches))
      ledger_find_preemption(ledger, switches);
  }
  preemption_share(watch->preemption, watch->ledgers);
  watch->has_run_in_epoch = false;
  int64_t cost_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
  watch->epoch_end_ns = now_ns() + MAX(EPOCH_NS, EPOCH_RATIO * cost_ns);
}

WatchState watch_look(Watch *watch, int64_t interval_ns) {
  BmonProcess record;
  WatchState state = watch->has_ended ? WATCH_ENDED : find_process(watch, &record);
  if (state == WATCH_ENDED) {
    watch->has_ended = true;
    /* After exec, the next program still looks for this one's file. */
    return kill(watch->process.pid, 0) == 0 ? WATCH_RUNNING : WATCH_ENDED;
  }
  bool is_paused = state == WATCH_FORBIDDEN || (record.flags & BMON_PROCESS_PAUSED);
  watch->has_stirred = is_paused;
  for (guint i = 0; i < watch->tids->len; i++) {
    Ledger *ledger = ledger_of(watch, g_array_index(watch->tids, pid_t, i));
    if (is_paused)
      ledger_skip(ledger);
    else
      look_at_thread(watch, ledger, interval_ns);
  }
  if (watch->has_run_in_epoch && now_ns() >= watch->epoch_end_ns)
    end_epoch(watch);
  return state;
}

static void add_wait(Profile *profile, Id thread, const Wait *wait) {
  size_t size;
  const StackPlace *places = g_bytes_get_data(wait->places, &size);
  g_autofree Id *locations = g_new(Id, size / sizeof *places);
  Trace trace = {.locations = locations,
                 .thread = thread,
                 .labels = NO_ID,
                 .is_truncated = wait->is_truncated};
  for (size_t i = 0; i < size / sizeof *places; i++) {
    const Module *module = places[i].module;
    if (module && g_str_equal(module_name(module), PRELOAD_NAME))
      continue;
    Location location = {.module = module ? profile_add_module(profile, module) : NO_ID,
                         .address_kind = ADDRESS_ELF,
                         .address = places[i].address};
    locations[trace.depth++] = profile_add_location(profile, &location);
  }
  profile_add_value(profile, profile_add_trace(profile, &trace),
                    profile_find_metric(profile, METRIC_WALL),
                    (Value){.weight = wait->known_ns, .samples = wait->samples});
}

/* `sampled` maps the ids of the threads that libbmon knows to their Thread. */
static void add_ledger(Profile *profile, GHashTable *sampled, const Ledger *ledger) {
  if (g_hash_table_size(ledger->waits) == 0)
    return;
  const Thread *known = g_hash_table_lookup(sampled, GINT_TO_POINTER(ledger->tid));
  Thread unknown = {
      .name = ledger->name, .tid = ledger->tid, .pid = profile_process(profile, 0)->pid};
  Id thread = profile_add_thread(profile, known ? known : &unknown);
  const Wait *wait;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, ledger->waits);
       g_hash_table_iter_next(&iterator, NULL, (void **)&wait);)
    add_wait(profile, thread, wait);
}

Profile *watch_finish(Watch *watch, GError **error) {
  g_autoptr(GList) ledgers = g_hash_table_get_values(watch->ledgers);
  for (GList *item = ledgers; item; item = item->next)
    ledger_guess_preemption(item->data);
  preemption_share(watch->preemption, watch->ledgers);
  g_autoptr(Input) input = preemption_extend_file(watch->preemption, error);
  g_autoptr(Profile) profile = profile_new();
  if (!input || !read_bmon_part(input, true, profile, error))
    return NULL;
  g_autoptr(GHashTable) sampled = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->threads->len; id++) {
    Thread *thread = profile_thread(profile, id);
    g_hash_table_insert(sampled, GUINT_TO_POINTER(thread->tid), thread);
  }
  for (GList *item = ledgers; item; item = item->next) {
    ledger_close(item->data);
    add_ledger(profile, sampled, item->data);
  }
  return g_steal_pointer(&profile);
}
