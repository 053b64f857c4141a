/* The profile's bytes: a shared mapping of a file, which outlives any death of the process. */
#ifndef BMON_SIGSAFE_STORE_H
#define BMON_SIGSAFE_STORE_H

#include "state.h"

/* It is mapped in segments of doubling size as it grows. Reserving the whole limit at once would
 * break programs that limit their address space or lock their memory. */
enum {
  FIRST_SEGMENT = 1 << 18,
  SEGMENT_COUNT = 11,
  STORE_LIMIT = FIRST_SEGMENT << (SEGMENT_COUNT - 1)
};
enum { SMALLEST_RECORD = 2 * BMON_WORD };

/* Private to the process: where a record stands in the search trees of tree.c. */
typedef struct {
  _Atomic BmonRef children, sides[2];
} Links;

typedef struct {
  char *bytes;
  Links *links; /* one for every SMALLEST_RECORD bytes */
  size_t start; /* in the file */
} Segment;

typedef struct {
  Segment segments[SEGMENT_COUNT];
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

BmonRef store_ref(const void *record);

static inline const Segment *store_segment(size_t offset) {
  return &store.segments[63 - __builtin_clzl(offset / (FIRST_SEGMENT / 2) | 1)];
}

static inline void *store_at(BmonRef ref) {
  size_t offset = (size_t)ref * BMON_WORD;
  const Segment *segment = store_segment(offset);
  return segment->bytes + (offset - segment->start);
}

static inline Links *store_links(BmonRef ref) {
  size_t offset = (size_t)ref * BMON_WORD;
  const Segment *segment = store_segment(offset);
  return &segment->links[(offset - segment->start) / SMALLEST_RECORD];
}

/* Reads the first process record of a profile on disk. In a merged one it spans the whole run. */
bool store_peek(const char *path, BmonProcess *process);

#endif
