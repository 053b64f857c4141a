#include "record/wall/watch.h"

#include "base/intern.h"
#include "record/clock.h"
#include "record/wall/ledger.h"
#include "record/wall/system_calls.h"

/* A thread that stays blocked is asked at every so many looks whether it has been woken. */
enum { LOOKS_BETWEEN_ASKING = 8 };

struct Watch {
  Survey *survey;
  SeenProcess *process;
  AddressSpace *space;
  GHashTable *ledgers; /* by thread id */
  GArray *places;
  bool has_stirred; /* the last look found that a thread had run, which may have started another */
};

static void close_ledger(void *ledger) {
  ledger_close(ledger);
  g_free(ledger);
}

/* A round of a thousand threads takes longer than the kernel's buffers last. */
static void let_sampler_keep_up(const Watch *watch) {
  Recorder *sampler = watch->survey->sampler;
  if (sampler->class->keep_up)
    sampler->class->keep_up(sampler);
}

static void read_name(const Watch *watch, SeenThread *thread) {
  proc_thread_name(watch->process->pid, thread->tid, thread->name);
  if (thread->tid == watch->process->pid)
    watch->process->name = intern(thread->name);
}

static void find_new_threads(Watch *watch, bool are_newborn) {
  pid_t pid = watch->process->pid;
  g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_threads(pid, tids);
  for (guint i = 0; i < tids->len; i++) {
    pid_t tid = g_array_index(tids, pid_t, i);
    ThreadStatus status;
    if (g_hash_table_contains(watch->ledgers, GINT_TO_POINTER(tid)) ||
        !proc_status(pid, tid, &status) || status.has_ended)
      continue;
    SeenThread thread = {.process = watch->process, .tid = tid, .inner_tid = status.inner_tid};
    read_name(watch, &thread);
    Ledger ledger = {.journal = watch->survey->journal,
                     .thread = journal_add_thread(watch->survey->journal, &thread),
                     .is_newborn = are_newborn,
                     .backlog.switches = are_newborn ? (Switches){0} : status.switches};
    g_hash_table_insert(watch->ledgers, GINT_TO_POINTER(tid), g_memdup2(&ledger, sizeof ledger));
    let_sampler_keep_up(watch);
  }
}

Watch *watch_new(Survey *survey, pid_t pid, bool is_newborn) {
  ThreadStatus status;
  if (proc_has_ended(pid) || !proc_status(pid, pid, &status))
    return NULL;
  SeenProcess process = {.pid = pid, .inner_pid = status.inner_pid};
  Watch *watch = g_new(Watch, 1);
  *watch = (Watch){.survey = survey,
                   .process = journal_add_process(survey->journal, &process),
                   .space = space_new(survey->tables),
                   .ledgers = g_hash_table_new_full(NULL, NULL, NULL, close_ledger),
                   .places = g_array_new(FALSE, FALSE, sizeof(StackPlace))};
  find_new_threads(watch, is_newborn);
  return watch;
}

void watch_free(Watch *watch) {
  g_array_unref(watch->places);
  g_hash_table_unref(watch->ledgers);
  space_free(watch->space);
  g_free(watch);
}

const SeenProcess *watch_process(const Watch *watch) {
  return watch->process;
}

static bool take_look(const SeenThread *thread, Look *look) {
  if (!proc_schedule(thread->process->pid, thread->tid, &look->schedule))
    return false;
  look->time_ns = now_ns();
  return true;
}

/* Where the kernel forbids more, it still tells whether the thread waits. `stop` is then zero. */
static ThreadState read_state(Watch *watch, pid_t tid, ThreadStop *stop, long *call) {
  pid_t pid = watch->process->pid;
  ThreadState state = proc_thread_state(pid, tid, stop, call);
  ThreadStatus status;
  if (state != THREAD_FORBIDDEN)
    return state;
  if (!proc_status(pid, tid, &status) || status.has_ended)
    return THREAD_GONE;
  *stop = (ThreadStop){0};
  if (!status.is_runnable && !watch->survey->forbidden)
    watch->survey->forbidden = pid;
  return status.is_runnable ? THREAD_RUNNABLE : THREAD_BLOCKED;
}

static void read_site(Watch *watch, const ThreadStop *stop, long call, WaitSite *site) {
  *site = (WaitSite){.thread = site->thread};
  if (stop->sp == 0)
    return;
  site->is_truncated = !unwind_thread(watch->space, site->thread->tid, stop,
                                      watch->survey->depth_limit, watch->places);
  site->places = (const StackPlace *)watch->places->data;
  site->depth = watch->places->len;
  /* A 32-bit program numbers its system calls in another way. */
  if (stop->is_in_system_call && (stop->sp | stop->pc) > UINT32_MAX)
    site->system_call = system_call_name(call);
}

/* A stack counts only if the thread stood still while we read it. Just dropping the others would
 * favour long waits, so we try again at once: a brief wait is mostly followed by its like. */
static ThreadState catch_blocked(Watch *watch, Look *look, WaitSite *site) {
  enum { ATTEMPTS = 6 };
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    ThreadStop stop;
    long call;
    Schedule before = look->schedule;
    ThreadState state = read_state(watch, site->thread->tid, &stop, &call);
    if (state == THREAD_BLOCKED)
      read_site(watch, &stop, call, site);
    else if (attempt == 0)
      return state;
    if (!take_look(site->thread, look))
      return THREAD_GONE;
    if (state == THREAD_BLOCKED && schedule_is_unchanged(&before, &look->schedule))
      return state;
  }
  return THREAD_RUNNABLE;
}

/* Another thread may name it meanwhile, which is ever less likely as the wait goes on. */
static void ask_of_sleeper(Watch *watch, Ledger *ledger) {
  if ((ledger->stay.looks & (ledger->stay.looks - 1)) == 0)
    read_name(watch, ledger->thread);
  if (ledger->stay.looks % LOOKS_BETWEEN_ASKING == 0 && ledger->stay.woken_ns == 0 &&
      read_state(watch, ledger->thread->tid, &(ThreadStop){0}, &(long){0}) == THREAD_RUNNABLE)
    ledger->stay.woken_ns = ledger->last.time_ns;
}

static void note_stir(Watch *watch, const SeenThread *thread) {
  watch->has_stirred = true;
  proc_add_children(thread->process->pid, thread->tid, watch->survey->children);
}

/* Names change, at exec too, and a thread that waits somewhere new may have a new one. */
static const WaitSite *add_site(Watch *watch, SeenThread *thread, const WaitSite *site) {
  Journal *journal = watch->survey->journal;
  guint count = g_hash_table_size(journal->sites);
  const WaitSite *known = journal_add_site(journal, site);
  if (g_hash_table_size(journal->sites) > count) {
    read_name(watch, thread);
    const char *command = thread->tid == watch->process->pid ? proc_command(thread->tid) : NULL;
    if (command)
      watch->process->command = command;
  }
  return known;
}

static bool book_move(Watch *watch, Ledger *ledger, Look *look) {
  WaitSite site = {.thread = ledger->thread};
  ThreadState state = catch_blocked(watch, look, &site);
  ledger_book(ledger, look,
              state == THREAD_BLOCKED ? add_site(watch, ledger->thread, &site) : NULL);
  note_stir(watch, ledger->thread);
  return state != THREAD_GONE;
}

/* False once the thread has ended. */
static bool look_at_thread(Watch *watch, Ledger *ledger, int64_t interval_ns, bool is_paused) {
  let_sampler_keep_up(watch);
  Look look = {.interval_ns = interval_ns};
  if (!take_look(ledger->thread, &look))
    return false;
  if (is_paused) {
    ledger_skip(ledger);
    note_stir(watch, ledger->thread);
    return true;
  }
  if (ledger_book_if_unmoved(ledger, &look))
    ask_of_sleeper(watch, ledger);
  else if (!book_move(watch, ledger, &look))
    return false;
  ThreadStatus status;
  if (ledger_has_backlog(ledger) && proc_status(watch->process->pid, ledger->thread->tid, &status))
    ledger_split_backlog(ledger, status.switches);
  return true;
}

bool watch_look(Watch *watch, int64_t interval_ns, bool is_paused) {
  if (watch->has_stirred)
    find_new_threads(watch, true);
  watch->has_stirred = false;
  Ledger *ledger;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, watch->ledgers);
       g_hash_table_iter_next(&iterator, NULL, (void **)&ledger);)
    if (!look_at_thread(watch, ledger, interval_ns, is_paused)) {
      g_hash_table_iter_remove(&iterator);
      watch->has_stirred = true;
    }
  if (g_hash_table_size(watch->ledgers) > 0)
    return true;
  watch->has_stirred = true;
  return !proc_has_ended(watch->process->pid);
}
