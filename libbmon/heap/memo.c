/* A memo lists the very words that unwinding has read, so a stack that has them all is the same.
 * Where a stack differs from a memo, the first word that differs makes the key of the next to try.
 * Keys only steer the search: no memo counts until it has been compared in full. */
#include "memo.h"

#include <sys/mman.h>

/* A thread's first walks leave no memo, as it may be too brief to be worth the memory. */
enum { WALKS_BEFORE_MEMOS = 64, MOST_TRIES = 8, DEEPEST_STACK = 256, MOST_LIBRARIES = 16 };
enum { SLOT_BITS = 12, SLOT_COUNT = 1 << SLOT_BITS, PAIR_COUNT = 1 << 15 };

/* A word of the stack, or a return address with its place. */
typedef struct {
  uintptr_t address;
  uint64_t value;
} Pair;

typedef struct {
  uint64_t key;
  CallerRegisters from;
  AllocationSite *site;
  bool needs_fp;
  uint16_t word_count, library_count;
  _Alignas(sizeof(Pair)) Pair pairs[]; /* the words and then the libraries, innermost first */
} Memo;

enum { PAIRS_IN_HEAD = sizeof(Memo) / sizeof(Pair) };

/* When it is full, it starts again from nothing. */
typedef struct Memos {
  uint16_t slots[SLOT_COUNT]; /* where in `room` a memo ends its head; 0 for none */
  uint32_t count, used;
  _Alignas(Memo) Pair room[PAIR_COUNT];
} Memos;

/* Up to WALKS_BEFORE_MEMOS. Until then, the memos are those of an earlier thread or process. */
static __thread unsigned walks;

void memos_forget(void) {
  walks = 0;
}

static Memos *memos_of(const Thread *thread) {
  return walks == WALKS_BEFORE_MEMOS ? thread->memos : NULL;
}

static Memo *memo_in(Memos *memos, uint16_t slot) {
  return (Memo *)&memos->room[slot - PAIRS_IN_HEAD];
}

/* The slot that has this key, or an empty one. */
static uint16_t *slot_for(Memos *memos, uint64_t key) {
  size_t at = key >> (64 - SLOT_BITS);
  while (memos->slots[at] && memo_in(memos, memos->slots[at])->key != key)
    at = (at + 1) % SLOT_COUNT;
  return &memos->slots[at];
}

static uintptr_t stack_word(uintptr_t address) {
  return *(const uintptr_t *)address;
}

/* A hash of the first difference, or 0. The words lie in the live part of the thread's stack. */
static uint64_t compare(const Memo *memo, const CallerRegisters *from) {
  if (memo->from.sp != from->sp || memo->from.pc != from->pc)
    return from->sp | 1;
  if (memo->needs_fp && memo->from.fp != from->fp)
    return from->fp << 1 | 1;
  for (const Pair *word = memo->pairs; word < memo->pairs + memo->word_count; word++)
    if (stack_word(word->address) != word->value)
      return (mix(word->address) ^ stack_word(word->address)) << 1 | 1;
  return 0;
}

/* The innermost comes first: only then is each known to be running, and so safe to look at. */
static bool has_same_libraries(Thread *thread, const Memo *memo) {
  const Pair *calls = memo->pairs + memo->word_count;
  for (size_t i = 0; i < memo->library_count; i++)
    if (!is_still_at_place(thread, calls[i].address - 1, calls[i].value))
      return false;
  return true;
}

AllocationSite *memo_find(Thread *thread, const CallerRegisters *from, uint64_t *key) {
  Memos *memos = memos_of(thread);
  for (int tries = 1; memos; tries++) {
    uint16_t slot = *slot_for(memos, *key);
    if (!slot)
      break;
    const Memo *memo = memo_in(memos, slot);
    uint64_t difference = compare(memo, from);
    if (!difference)
      return has_same_libraries(thread, memo) ? memo->site : NULL;
    if (tries == MOST_TRIES)
      break;
    *key = mix((*key << 23 | *key >> 41) ^ difference);
  }
  return NULL;
}

static void start_again(Memos *memos) {
  memset(memos, 0, offsetof(Memos, room));
}

/* Memos only save time, so they leave a limited address space to the program. */
static void begin_memos(Thread *thread) {
  if (thread->memos) {
    start_again(thread->memos);
  } else if (!thread->is_frugal) {
    long block = SYS(mmap, NULL, sizeof(Memos), PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    thread->memos = block < 0 ? NULL : (Memos *)block;
  }
}

static void list_words(Memo *memo, const TrailFrame *outermost, const TrailFrame *frame) {
  Pair *word = memo->pairs;
  for (; frame > outermost; frame--) {
    *word++ = (Pair){frame->sp + frame->pc_slot, stack_word(frame->sp + frame->pc_slot)};
    if (frame->fp_slot != NO_SLOT)
      *word++ = (Pair){frame->sp + frame->fp_slot, stack_word(frame->sp + frame->fp_slot)};
  }
  memo->word_count = word - memo->pairs;
}

/* One call stands for each library that may be unloaded. False if there are too many. */
static bool list_libraries(Memo *memo, const TrailFrame *frames, size_t depth) {
  Pair *calls = memo->pairs + memo->word_count;
  while (depth-- > 0) {
    const TrailFrame *frame = &frames[depth];
    if (!(frame->flags & FRAME_IN_LIBRARY))
      continue;
    size_t i = 0;
    while (i < memo->library_count && calls[i].address - calls[i].value != frame->pc - frame->place)
      i++;
    if (i == MOST_LIBRARIES)
      return false;
    if (i == memo->library_count)
      calls[memo->library_count++] = (Pair){frame->pc, frame->place};
  }
  return true;
}

void memo_keep(Thread *thread, uint64_t key, AllocationSite *site) {
  if (walks < WALKS_BEFORE_MEMOS && ++walks == WALKS_BEFORE_MEMOS)
    begin_memos(thread);
  Memos *memos = memos_of(thread);
  size_t depth = thread->trail.depth;
  if (!memos || depth == 0 || depth > DEEPEST_STACK || thread->trail.checkable < depth)
    return;
  if (memos->count == SLOT_COUNT / 2 ||
      memos->used + PAIRS_IN_HEAD + 2 * depth + MOST_LIBRARIES > PAIR_COUNT)
    start_again(memos);
  const TrailFrame *innermost = &thread->frames[depth - 1];
  uint16_t slot = memos->used + PAIRS_IN_HEAD;
  Memo *memo = memo_in(memos, slot);
  *memo = (Memo){.key = key,
                 .from = {.pc = innermost->pc, .sp = innermost->sp, .fp = innermost->fp},
                 .site = site,
                 .needs_fp = innermost->flags & FRAME_NEEDS_FP};
  list_words(memo, thread->frames, innermost);
  if (!list_libraries(memo, thread->frames, depth))
    return;
  memos->used = slot + memo->word_count + memo->library_count;
  memos->count++;
  *slot_for(memos, key) = slot;
}
