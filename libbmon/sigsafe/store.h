/* Appends records to this process's profile, without locks. That is a file of its own, or else one
 * that it shares with other processes of its run. */
#ifndef BMON_SIGSAFE_STORE_H
#define BMON_SIGSAFE_STORE_H

#include "../bmon_sharing.h"
#include "mapping.h"

/* Where records go now; NULL while there is no such place. */
extern Mapping *store;

/* All that return a long return 0 or -errno. While the store changes, no thread may write. */

/* Begins a profile with the given process and its two strings, and makes it the store. `path` and
 * `is_long` are as for mapping_create. A failure leaves the store as it was. */
long store_create(const char *path, bool is_long, const BmonProcess *process, const char *host,
                  const char *command);

/* Makes the roll of `bprof --record` the store, and the shared file. */
long store_join(long fd);

/* Makes the store fit to outlast this process's rights, and to be shared with its children. */
long store_share(void);

void store_before_fork(void);

/* In a new child: lets go of the parent's own file. The shared one, if any, becomes the store. */
void store_after_fork(void);

/* NULL unless this process has joined one. */
BmonRoll *store_roll(void);

/* Whether this process made the store's file; whether store_share has prepared that; and whether
 * a child has inherited it since, which may write to it at any time. */
bool store_is_own(void);
bool store_is_lasting(void);
bool store_has_guests(void);

long store_trim(void); /* drops the spare room */
long store_copy(const char *path);

/* Room for a record, zeroed but for its size. NULL when the store is full, or while another thread
 * enlarges it. Readers see the record once it is published. */
void *store_reserve(size_t size);
void store_publish(void *record, BmonKind kind);

/* The same for a count that only adds a time to a known stack. These have a budget of their own. */
BmonTimedCount *store_reserve_time(void);

/* How much of that budget is spent, from 0 to `scale`. */
unsigned store_times_spent(unsigned scale);

/* Why the store could not grow, as -errno; 0 if it can. */
long store_obstacle(void);

static inline bool store_is_full(void) {
  return store_obstacle() != 0;
}

/* Adds a further process to a shared file. NULL if there is no room. */
BmonProcess *store_add_process(const BmonProcess *process, const char *host, const char *command);

/* Writes a module's record, unless the file has an equal one. `facts` gives its file_size, mtime_ns
 * and code_hash. Returns its number, or 0 if there is no room. */
unsigned store_add_module(const BmonModule *facts, const char *path, const char *build_id);

static inline BmonRef store_ref(const void *record) {
  return mapping_offset(store, record) / BMON_WORD;
}

static inline void *store_at(BmonRef ref) {
  return mapping_at(store, (size_t)ref * BMON_WORD);
}

static inline Links *store_links(BmonRef ref) {
  size_t offset = (size_t)ref * BMON_WORD;
  const Segment *segment = mapping_segment(store, offset);
  return &segment->links[(offset - segment->start) / SMALLEST_RECORD];
}

#endif
