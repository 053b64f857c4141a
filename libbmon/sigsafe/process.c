#include "process.h"

#include "append.h"
#include "losses.h"
#include "module_record.h"
#include "store.h"
#include "tree.h"
#include "warn.h"

#include <errno.h>
#include <sys/prctl.h>

/* Reading the process's clock takes time in proportion to its threads. */
enum { REFRESH_NS = 7000000, REFRESH_NS_PER_THREAD = 20000, SAMPLES_PER_NAMING = 32 };

Process process;
static _Atomic(BmonProcess *) record; /* where its samples go */
static BmonProcess *entry;            /* in the shared file; it may be the same record */
static int64_t boot_ns;               /* the time of day at which the monotonic clock read 0 */
static atomic_int writers;
static _Atomic int64_t next_refresh_ns;

/* Paused CPU time so far, or while paused, the complement of the unpaused time so far. One word,
 * so that any thread may pause, resume or read it at any moment. */
static _Atomic int64_t pause_account;

/* The time of day may be set during a run. So it is read once, and the monotonic clock does the
 * rest. In a time namespace that clock is far from the run's, and a process keeps its own count. */
static int64_t find_boot_time(void) {
  static const int64_t MOST_SET_NS = INT64_C(60000000000);
  int64_t own = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC);
  int64_t run = store_roll() ? store_roll()->boot_ns : own;
  return run > own - MOST_SET_NS && run < own + MOST_SET_NS ? run : own;
}

static int64_t now_on_axis(void) {
  return boot_ns + clock_ns(CLOCK_MONOTONIC);
}

void process_begin(bool forked) {
  if (forked) {
    store_after_fork();
    modules_forget_numbers();
    losses_forget();
  } else {
    boot_ns = find_boot_time();
  }
  record = entry = NULL;
  writers = 0;
  process.pid = (int)SYS(getpid);
  process.start_ns = now_on_axis();
  process.cpu_before_ns = forked ? 0 : clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  process.flags &= BMON_PROCESS_PAUSED;
  pause_account = process_is_paused() ? ~0 : 0;
}

void process_file_name(char *path, const char *directory) {
  path[0] = '\0';
  append(path, PATH_MAX, directory);
  append(path, PATH_MAX, "/" BMON_FILE_NAME ".");
  size_t host = strlen(path);
  append(path, PATH_MAX, process.host);
  for (char *c = path + host; *c; c++)
    if (*c == '/' || *c <= ' ')
      *c = '_';
  append(path, PATH_MAX, "-");
  append_number(path, PATH_MAX, process.pid, 10, 1);
  append(path, PATH_MAX, "-");
  append_number(path, PATH_MAX, (uint32_t)random_number(), 16, 1);
}

static BmonProcess first_record(void) {
  return (BmonProcess){.flags = process.flags,
                       .run_id = process.run_id,
                       .start_ns = process.start_ns,
                       .latest_ns = process.start_ns,
                       .period_ns = settings.period_ns,
                       .pid = process.pid,
                       .depth_limit = settings.depth,
                       .cpu_before_us = process.cpu_before_ns / 1000};
}

static bool recording_has_ended(void) {
  return store_roll() && store_roll()->has_ended;
}

/* Adds this process to the shared file, unless it is there. */
static bool enrol(void) {
  if (!entry) {
    BmonProcess first = first_record();
    entry = store_add_process(&first, process.host, process.command);
    if (entry)
      entry->program = module_number(modules_program());
  }
  return entry;
}

/* A program that starts where it cannot write may well exit where it can. */
static long create_own_file(void) {
  static char path[PATH_MAX];
  process_file_name(path, settings.directory);
  BmonProcess first = first_record();
  long result = store_create(path, store_roll(), &first, process.host, process.command);
  if (result < 0 && !store && !settings.directory_chosen)
    result = store_create(NULL, false, &first, process.host, process.command);
  return result;
}

static BmonProcess *move_to_own_file(void) {
  losses_withdraw();
  modules_forget_numbers();
  if (entry)
    store_publish(entry, (BmonKind)BMON_MOVED);
  BmonProcess *own = store_at(sizeof(BmonHeader) / BMON_WORD);
  own->program = module_number(modules_program());
  return own;
}

static BmonThread *add_thread(const BmonProcess *owner, uint32_t tid) {
  BmonThread *thread = store_reserve(sizeof *thread);
  if (thread) {
    thread->process = store_ref(owner);
    thread->tid = tid;
    if (tid)
      SYS(prctl, PR_GET_NAME, thread->name);
    store_publish(thread, BMON_THREAD);
  }
  return thread;
}

/* A process that cannot have a file of its own, as after a change of user, uses the shared one. */
static void open_profile(void) {
  long result = create_own_file();
  BmonProcess *added = result == 0 ? move_to_own_file() : store && enrol() ? entry : NULL;
  BmonThread *others = added ? add_thread(added, 0) : NULL;
  process.overflow = others ? tree_count(0, store_ref(others), BMON_COUNT_OVERFLOW) : NULL;
  if (process.overflow) {
    record = added;
    process_refresh();
    return;
  }
  WARN(ABOUT_RECORDING, "cannot write a profile in ", settings.directory, ": ",
       describe(store ? store_obstacle() : result), "; the program runs unprofiled");
  process.sampling = false;
}

void process_announce(void) {
  if (recording_has_ended())
    process.sampling = false;
  else if (store_roll() && enrol())
    process_refresh();
  else if (settings.collecting || process.flags & BMON_PROCESS_FIRST)
    process_open();
}

bool process_open(void) {
  if (!record && try_lock()) {
    if (!record && process.sampling)
      open_profile();
    unlock();
  }
  return record;
}

void process_outlast_rights(void) {
  if (settings.collecting || !process_is_ours() || !process_enter())
    return;
  uint64_t mask = block_signals();
  while (!process_open() && process.sampling)
    SYS(sched_yield);
  while (record && store_share() == -EAGAIN)
    SYS(sched_yield);
  restore_signals(mask);
  process_leave();
}

bool process_enter(void) {
  writers++;
  if (process.sampling)
    return true;
  writers--;
  return false;
}

void process_leave(void) {
  writers--;
}

bool process_has_writers(void) {
  return writers > 0;
}

static int64_t cpu_since_begin(void) {
  return clock_ns(CLOCK_PROCESS_CPUTIME_ID) - process.cpu_before_ns;
}

/* Until the first sample, the store may change under us. */
static void write_losses(void) {
  if (record) {
    losses_write(store_ref(record));
    return;
  }
  uint64_t mask = block_signals();
  if (try_lock()) {
    if (record || entry)
      losses_write(store_ref(record ? record : entry));
    unlock();
  }
  restore_signals(mask);
}

static void warn_of_overflow(long obstacle) {
  bool is_at_limit = obstacle == -EFBIG && file_size_limit() >= BMON_FULL_LENGTH;
  WARN(ABOUT_ROOM, "the profile in ", settings.directory,
       " cannot grow: ", is_at_limit ? "it has reached the limit of 256 MB" : describe(obstacle),
       "; time on new stacks is counted without its lines");
}

void process_refresh(void) {
  BmonProcess *copies[] = {record, entry};
  if (!copies[0] && !copies[1])
    return;
  int64_t account = pause_account, cpu = cpu_since_begin(), now = now_on_axis();
  int64_t paused = account < 0 ? cpu - ~account : account;
  for (int i = 0; i < 2; i++) {
    if (!copies[i])
      continue;
    copies[i]->cpu_ns = cpu - paused;
    copies[i]->paused_ns = paused;
    copies[i]->latest_ns = now;
    copies[i]->clock = process.clock;
    copies[i]->flags = process.flags;
  }
  if (losses_exist())
    write_losses();
  if (store_is_full())
    warn_of_overflow(store_obstacle());
  if (recording_has_ended())
    process.sampling = false;
}

void process_count(BmonCount *count, uint64_t weight_ns, uint64_t samples) {
  if (weight_ns || samples)
    tree_add(count, weight_ns, samples, now_on_axis() - process.start_ns);
}

/* A linked process with no sample makes a file only for a loss that is worth one. */
static void note(const char *cause, const char *detail, uint64_t weight_ns, uint32_t flags) {
  losses_add(cause, detail ? detail : "", weight_ns, flags);
  if (!process_enter())
    return;
  if (!record && !entry && (flags || weight_ns > settings.period_ns + settings.tick_ns)) {
    uint64_t mask = block_signals();
    process_open();
    restore_signals(mask);
  }
  write_losses();
  process_leave();
}

void process_note_loss(const char *cause, const char *detail, uint64_t weight_ns) {
  note(cause, detail, weight_ns, 0);
}

void process_note_rest(const char *cause, const char *detail) {
  note(cause, detail, 0, BMON_LOSS_REST);
}

bool process_tick(Thread *thread) {
  if (thread->account.last.cpu_ns < thread->next_refresh_ns)
    return false;
  thread->next_refresh_ns = thread->account.last.cpu_ns + REFRESH_NS;
  int64_t now = clock_ns(CLOCK_MONOTONIC), due = next_refresh_ns;
  int64_t next = now + REFRESH_NS + (int64_t)process.threads * REFRESH_NS_PER_THREAD;
  if (now < due || !atomic_compare_exchange_strong(&next_refresh_ns, &due, next))
    return false;
  process_refresh();
  return true;
}

void process_set_paused(bool paused) {
  int64_t account = pause_account;
  while ((account < 0) != paused) {
    int64_t cpu = cpu_since_begin();
    if (atomic_compare_exchange_strong(&pause_account, &account,
                                       paused ? ~(cpu - account) : cpu - ~account))
      break;
  }
  if (paused)
    process.flags |= BMON_PROCESS_PAUSED;
  else
    process.flags &= ~BMON_PROCESS_PAUSED;
  process_refresh();
}

void process_name_thread(Thread *thread) {
  if (thread->record)
    SYS(prctl, PR_GET_NAME, thread->record->name);
}

/* Asked often at first, since a thread may be sampled before it has named itself. */
static bool is_time_to_name(uint64_t samples) {
  return samples % SAMPLES_PER_NAMING == 0 || (samples & (samples - 1)) == 0;
}

BmonRef process_thread(Thread *thread) {
  if (!thread->record)
    thread->record = add_thread(record, SYS(gettid));
  else if (is_time_to_name(++thread->samples))
    process_name_thread(thread);
  return thread->record ? store_ref(thread->record) : 0;
}
