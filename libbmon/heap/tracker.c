#include "tracker.h"

#include "../errand.h"
#include "../runtime.h"
#include "../sigsafe/overhead.h"
#include "../sigsafe/process.h"
#include "../sigsafe/store.h"
#include "../sigsafe/tree.h"
#include "../sigsafe/walk.h"
#include "../sigsafe/warn.h"
#include "memo.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/single_threaded.h>

/* An allocator's operator new may lie between two of our wrappers, but no more frames than this. */
enum { MOST_OWN_FRAMES = 8 };

/* Where every block is picked, the count only has to differ from one pick to the next. */
enum { SERIAL_MASK = 0xffffff };

/* The linker gives a section's bounds these names. */
extern const char __start_bmon_tracking[] __attribute__((visibility("hidden")));
extern const char __stop_bmon_tracking[] __attribute__((visibility("hidden")));

__thread int64_t bytes_to_pick;
static __thread uint64_t random_state; /* 0 until the thread's first gap is drawn */
static __thread bool is_inside;        /* so a signal handler that allocates is not counted */

static uint64_t mean_bytes;       /* 0 until we have started */
static FILE *standard_streams[2]; /* libc's own, which outlive any change of stdin and stdout */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

typedef struct {
  CallerRegisters from;
  uint64_t address, memo_key;
  Worth worth;
} Pick;

void heap_forget_after_fork(void) {
  lock = (pthread_mutex_t)PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
  books_forget();
  memos_forget();
  random_state = 0;
  bytes_to_pick = 0;
}

void heap_start(void) {
  const char *text = secure_getenv(BMON_ENV_HEAP);
  mean_bytes = text ? strtoull(text, NULL, 10) : 0;
  tracking_code = (CodeRange){(uintptr_t)__start_bmon_tracking, (uintptr_t)__stop_bmon_tracking};
  standard_streams[0] = stdin;
  standard_streams[1] = stdout;
}

/* libc never frees their buffers, and the line that first printed has not leaked one. The lock is
 * not waited for long: the program may have stopped its holder for good, in a signal handler. */
void heap_finish(void) {
  enum { PATIENCE_NS = 20000000, IS_PROGRAMS_BUFFER = 1 /* glibc's _IO_USER_BUF */ };
  int64_t end_ns = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
  struct timespec end = {end_ns / NS_PER_SECOND, end_ns % NS_PER_SECOND};
  if (is_inside || pthread_mutex_clocklock(&lock, CLOCK_MONOTONIC, &end) != 0)
    return;
  is_inside = true;
  for (size_t i = 0; i < sizeof standard_streams / sizeof *standard_streams; i++)
    if (!(standard_streams[i]->_flags & IS_PROGRAMS_BUFFER))
      books_release((uintptr_t)standard_streams[i]->_IO_buf_base);
  is_inside = false;
  pthread_mutex_unlock(&lock);
}

/* A lone thread needs no lock, as in libc's own malloc. Returns what unlock_books takes. */
static bool lock_books(void) {
  return !__libc_single_threaded && pthread_mutex_lock(&lock) == 0;
}

static void unlock_books(bool is_locked) {
  if (is_locked)
    pthread_mutex_unlock(&lock);
}

static void warn_of_no_room(void) {
  WARN(ABOUT_HEAP, "there was no room to track every allocation, so some are missing from the "
                   "profile; give --heap more bytes, or the program more memory or disk space");
}

/* Returns how many of the innermost frames are libbmon's, or lie between those. */
static size_t count_own_frames(const Thread *thread) {
  size_t depth = thread->trail.depth, count = 0;
  for (size_t i = 0; i < depth && i < MOST_OWN_FRAMES; i++)
    if (thread->frames[depth - 1 - i].place >> BMON_ADDRESS_BITS ==
            thread->frames[depth - 1].place >> BMON_ADDRESS_BITS &&
        i <= count + 2)
      count = i + 1;
  return count;
}

/* Two of a million stacks share a key about once in ten million runs. */
static uint64_t key_of(const Thread *thread, WalkResult result) {
  size_t depth = thread->trail.depth;
  uint64_t key =
      (depth ? thread->frames[depth - 1].hash : 0) ^ mix((uintptr_t)thread->record + result);
  return (key ^ key >> 32) | 1;
}

static void enter(Pick *pick, AllocationSite *site) {
  if (!books_allocate(pick->address, site, pick->worth))
    warn_of_no_room();
}

static bool enter_from_memo(Thread *thread, Pick *pick) {
  AllocationSite *site = memo_find(thread, &pick->from, &pick->memo_key);
  if (!site)
    return false;
  bool is_locked = lock_books();
  enter(pick, site);
  unlock_books(is_locked);
  return true;
}

/* With no errand, for a stack that was seen before. */
static bool enter_quickly(Thread *thread, Pick *pick) {
  WalkResult result = walk_callers(thread, &pick->from, true);
  if (result == WALK_BLOCKED || !thread->record)
    return false;
  uint64_t key = key_of(thread, result);
  bool is_locked = lock_books();
  AllocationSite *site = books_find_site(key);
  if (site)
    enter(pick, site);
  unlock_books(is_locked);
  if (site)
    memo_keep(thread, pick->memo_key, site);
  return site;
}

static AllocationSite *add_site(Thread *thread, uint64_t key, WalkResult result) {
  size_t depth = thread->trail.depth - count_own_frames(thread);
  BmonRef leaf;
  return books_open(mean_bytes) && tree_enter(&thread->trail, thread->frames, depth, &leaf)
             ? books_add_site(key, leaf, store_ref(thread->record),
                              result == WALK_TRUNCATED ? BMON_COUNT_TRUNCATED : 0)
             : NULL;
}

static bool enter_in_full(Thread *thread, void *data, bool is_last_try) {
  Pick *pick = data;
  WalkResult result = walk_callers(thread, &pick->from, false);
  AllocationSite *site = NULL;
  if (result != WALK_BLOCKED && process_thread(thread)) {
    uint64_t key = key_of(thread, result);
    bool is_locked = lock_books();
    site = books_find_site(key) ?: add_site(thread, key, result);
    if (site)
      enter(pick, site);
    unlock_books(is_locked);
  }
  if (!site && (is_last_try || store_is_full()))
    warn_of_no_room();
  return site || store_is_full();
}

/* A thread's first gap must be drawn like any other, or its first block would always be picked. */
static bool draw_next_gap(size_t size) {
  static __thread int64_t serial;
  if (mean_bytes == 1) {
    bytes_to_pick = -(++serial & SERIAL_MASK);
    return true;
  }
  if (!random_state) {
    random_state = random_number() | 1;
    bytes_to_pick = draw_gap(&random_state, mean_bytes) - (int64_t)(size ?: 1);
    if (bytes_to_pick > 0)
      return false;
  }
  bytes_to_pick = draw_gap(&random_state, mean_bytes);
  return true;
}

static const char *begin_tracking(Thread *thread) {
  is_inside = true;
  return errand_begin(thread, HEAP_ERRAND);
}

static void end_tracking(Thread *thread, const char *outer) {
  errand_end(thread, outer);
  is_inside = false;
}

/* The walk starts in this frame, so it must stay whole until the walk is done. */
__attribute__((noinline)) void *track_pick(void *block, size_t size) {
  if (is_inside || !mean_bytes || !process.sampling || !draw_next_gap(size) || process_is_paused())
    return block;
  Thread *thread = current_thread;
  const char *outer = begin_tracking(thread);
  books_expect((uintptr_t)block);
  Pick pick = {.address = (uintptr_t)block,
               .worth = worth_of_pick(&random_state, size, mean_bytes)};
  ARCH_READ_REGISTERS(pick.from.pc, pick.from.sp, pick.from.fp, pick.from.spare);
  pick.memo_key = mix(mix(pick.from.sp) ^ (uintptr_t)__builtin_return_address(0));
  if (!thread || !(enter_from_memo(thread, &pick) || enter_quickly(thread, &pick)))
    errand_run(enter_in_full, &pick);
  end_tracking(thread, outer);
  return block;
}

TableItem track_release(void *block) {
  if (is_inside || !process.sampling)
    return (TableItem){0};
  Thread *thread = current_thread;
  const char *outer = begin_tracking(thread);
  bool is_locked = lock_books();
  TableItem released = books_release((uintptr_t)block);
  unlock_books(is_locked);
  end_tracking(thread, outer);
  return released;
}

void track_restore(TableItem block) {
  Thread *thread = current_thread;
  const char *outer = begin_tracking(thread);
  bool is_locked = lock_books();
  if (!books_restore(block.key, block.site, block.worth))
    warn_of_no_room();
  unlock_books(is_locked);
  end_tracking(thread, outer);
}
