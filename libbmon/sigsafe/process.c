#include "process.h"

#include "module_record.h"
#include "store.h"
#include "text.h"
#include "tree.h"
#include "warn.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>

/* Reading the process's clock takes time in proportion to its threads. */
enum { REFRESH_NS = 7000000, REFRESH_NS_PER_THREAD = 20000, SAMPLES_PER_NAMING = 32 };

Process process;
static _Atomic(BmonProcess *) record;
static atomic_int writers;
static _Atomic int64_t next_refresh_ns;

/* Paused CPU time so far, or while paused, the complement of the unpaused time so far. One word,
 * so that any thread may pause, resume or read it at any moment. */
static _Atomic int64_t pause_account;

void process_begin(bool forked) {
  store_close();
  modules_forget_numbers();
  record = NULL;
  writers = 0;
  process.pid = (int)SYS(getpid);
  process.start_ns = clock_ns(CLOCK_REALTIME);
  process.cpu_before_ns = forked || settings.collecting ? 0 : clock_ns(CLOCK_PROCESS_CPUTIME_ID);
  process.flags &= BMON_PROCESS_PAUSED;
  pause_account = process_is_paused() ? ~0 : 0;
}

void process_file_name(char *path, const char *directory, uint32_t tag) {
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
  append_number(path, PATH_MAX, tag, 16, 1);
}

static bool tag_is_taken(char *path, uint32_t tag) {
  process_file_name(path, settings.directory, tag);
  return SYS(faccessat, AT_FDCWD, path, F_OK) == 0;
}

static uint32_t first_free_tag(char *path) {
  uint32_t low = 0, high = 0;
  while (tag_is_taken(path, high) && high < UINT32_MAX / 2) {
    low = high + 1;
    high = 2 * high + 1;
  }
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (tag_is_taken(path, middle))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* The process's clock runs on through exec. Taking up the count where the program before left off
 * keeps the time of starting up, which for short programs is most of it. */
static void continue_count(const char *earlier_path) {
  BmonProcess earlier;
  if (!store_peek(earlier_path, &earlier) || earlier.flags & BMON_PROCESS_EXITED)
    return;
  int64_t now_us = clock_ns(CLOCK_PROCESS_CPUTIME_ID) / 1000;
  uint32_t since_us = now_us - earlier.cpu_before_us - (earlier.cpu_ns + earlier.paused_ns) / 1000;
  if (since_us <= now_us)
    process.cpu_before_ns = (now_us - since_us) * 1000;
}

/* Under the launcher, the programs that one process runs in turn number their files. */
static long open_collected(char *path) {
  uint32_t tag = first_free_tag(path);
  if (tag > 0) {
    process_file_name(path, settings.directory, tag - 1);
    continue_count(path);
  }
  long result = -EEXIST;
  while (result == -EEXIST) {
    process_file_name(path, settings.directory, tag++);
    result = store_open(path);
  }
  return result;
}

/* A program that starts where it cannot write may well exit where it can. */
static long open_store(void) {
  static char path[PATH_MAX];
  if (settings.collecting)
    return open_collected(path);
  process_file_name(path, settings.directory, random_number());
  long result = store_open(path);
  return result < 0 && !settings.directory_chosen ? store_open(NULL) : result;
}

static BmonProcess *add_process(void) {
  size_t host_size = strlen(process.host) + 1, command_size = strlen(process.command) + 1;
  BmonProcess *added = store_reserve(sizeof *added + host_size + command_size);
  added->flags = process.flags;
  added->run_id = process.run_id;
  added->start_ns = added->latest_ns = process.start_ns;
  added->period_ns = settings.period_ns;
  added->cpu_before_us = process.cpu_before_ns / 1000;
  added->pid = process.pid;
  added->depth_limit = settings.depth;
  added->program = 1;
  added->text_offset = sizeof *added;
  memcpy(added + 1, process.host, host_size);
  memcpy((char *)(added + 1) + host_size, process.command, command_size);
  store_publish(added, BMON_PROCESS);
  return added;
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

/* A new store always has room for these records. */
static void open_profile(void) {
  long result = open_store();
  if (result < 0) {
    process.sampling = false;
    WARN(ABOUT_RECORDING, "cannot write a profile in ", settings.directory, ": ", describe(result),
         "; the program runs unprofiled");
    return;
  }
  BmonProcess *added = add_process();
  module_number(modules_program());
  process.overflow = tree_count(NULL, 0, store_ref(add_thread(added, 0)), BMON_COUNT_OVERFLOW);
  record = added;
  process_refresh();
}

bool process_open(void) {
  if (!record && try_lock()) {
    if (!record && process.sampling)
      open_profile();
    unlock();
  }
  return record;
}

bool process_is_open(void) {
  return record;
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

void process_refresh(void) {
  BmonProcess *own = record;
  if (!own)
    return;
  int64_t account = pause_account, cpu = cpu_since_begin();
  int64_t paused = account < 0 ? cpu - ~account : account;
  own->cpu_ns = cpu - paused;
  own->paused_ns = paused;
  own->latest_ns = clock_ns(CLOCK_REALTIME);
  own->clock = process.clock;
  own->flags = process.flags;
}

void process_tick(Thread *thread) {
  if (thread->clocks.cpu_ns < thread->next_refresh_ns)
    return;
  thread->next_refresh_ns = thread->clocks.cpu_ns + REFRESH_NS;
  int64_t now = clock_ns(CLOCK_MONOTONIC), due = next_refresh_ns;
  int64_t next = now + REFRESH_NS + (int64_t)process.threads * REFRESH_NS_PER_THREAD;
  if (now >= due && atomic_compare_exchange_strong(&next_refresh_ns, &due, next))
    process_refresh();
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

BmonRef process_thread(Thread *thread) {
  if (!thread->record)
    thread->record = add_thread(record, SYS(gettid));
  else if (++thread->samples % SAMPLES_PER_NAMING == 0)
    process_name_thread(thread);
  return thread->record ? store_ref(thread->record) : 0;
}
