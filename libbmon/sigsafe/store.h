/* The profile's bytes: a shared mapping of a file, which outlives any death of the process. */
#ifndef BMON_SIGSAFE_STORE_H
#define BMON_SIGSAFE_STORE_H

#include "state.h"

enum { STORE_LIMIT = 256 << 20 };

/* Private to the process: where a record stands in the search trees of tree.c. */
typedef struct {
  _Atomic BmonRef children, sides[2];
} Links;

typedef struct {
  BmonHeader *header;  /* NULL while closed */
  Links *links;        /* one for every two words, which is the smallest record */
  char path[PATH_MAX]; /* empty for a store in memory */
} Store;

extern Store store;

/* These return 0 or -errno. `path` must not exist yet; NULL keeps the profile in memory. */
long store_open(const char *path);
long store_trim(void); /* drops the spare room; nothing may write any more */
long store_copy(const char *path);
void store_close(void);

/* Room for a record, zeroed but for its size. NULL when the store is full, or while another thread
 * enlarges it. Readers see the record once it is published. */
void *store_reserve(size_t size);
void store_publish(void *record, BmonKind kind);
bool store_is_full(void);

static inline BmonRef store_ref(const void *record) {
  return ((const char *)record - (const char *)store.header) / BMON_WORD;
}

static inline void *store_at(BmonRef ref) {
  return (char *)store.header + (size_t)ref * BMON_WORD;
}

/* Reads the first process record of a profile on disk. Where the records of other processes follow
 * it, as in a merged profile, latest_ns is the latest of them all. */
bool store_peek(const char *path, BmonProcess *process);

#endif
