/* Counts the calls of code that was compiled with -pg.
 *
 * Each thread has a table of its own, from a call and its callee to a counter in the profile. So no
 * count needs a lock or is lost to a race, and all outlive any death of the process. */
#ifndef BMON_CALLS_H
#define BMON_CALLS_H

#include "sigsafe/state.h"

/* mcount.c reads these two in assembly. */
typedef struct {
  uintptr_t from, to; /* return addresses: into the caller, and into the callee. 0 where free. */
  uint64_t *counter;
  uint64_t padding;
} CallEntry;

/* It is at most half full. One that is outgrown stays mapped, as a signal may have interrupted its
 * reader. */
typedef struct CallTable {
  uint64_t offset_mask; /* of an entry, in bytes */
  uint64_t count;
  uint64_t pid; /* its counters lie in that process's profile */
  uint64_t padding;
  CallEntry entries[];
} CallTable;

enum { CALL_HASH_FACTOR = 0x61c88647 };

static inline uint64_t call_hash(uintptr_t from, uintptr_t to) {
  return (from + 2 * to) * CALL_HASH_FACTOR >> 16;
}

/* NULL until the thread's first call. */
extern __thread CallTable *call_table __attribute__((tls_model("initial-exec")));

/* Whether calls are to be counted now. */
extern atomic_bool calls_are_counted;

/* For a call that is not in the thread's table. The caller has begun an errand. */
void count_new_call(uintptr_t from, uintptr_t to);

/* Has every thread check anew its calls in that range of addresses, and in code that is gone. */
void calls_doubt_unloaded(uintptr_t start, uintptr_t end);

#endif
