/* A profile's bytes: a shared mapping of a file, which outlives any death of the process.
 *
 * No descriptor is kept, since it would be one that the program expects to get, or closes. The file
 * is sparse. Within its length it grows through the mapping alone, whatever rights the process has
 * lost by then; only making it longer means opening it again. */
#ifndef BMON_SIGSAFE_MAPPING_H
#define BMON_SIGSAFE_MAPPING_H

#include "state.h"

#include <sys/types.h>

/* It is mapped in segments of doubling size as it grows. Reserving the whole limit at once would
 * break programs that limit their address space or lock their memory. */
enum { FIRST_SEGMENT = 1 << 18, SEGMENT_COUNT = 12 };
enum { SMALLEST_RECORD = 2 * BMON_WORD, LARGEST_RECORD = 8 << 10 };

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
  _Atomic unsigned segment_count; /* 0 while nothing is mapped */
  _Atomic size_t length;          /* of the file */
  _Atomic size_t backed;          /* up to here, the bytes have disk space behind them */
  atomic_bool is_growing;
  bool is_in_memory;
  size_t free_space; /* on its disk, when it was made */
  dev_t device;
  ino_t inode;
  char path[PATH_MAX];
} Mapping;

/* All that return a long return 0 or -errno. */

/* `path` must not exist yet; NULL keeps the bytes in memory. `is_long` gives the file its full
 * length at once. */
long mapping_create(Mapping *mapping, const char *path, bool is_long);

/* Maps a file of full length that another process made. The caller closes `fd`. */
long mapping_adopt(Mapping *mapping, long fd);

void mapping_close(Mapping *mapping);

/* Makes the bytes before `end` addressable. -EAGAIN while another thread is at that. */
long mapping_reach(Mapping *mapping, size_t end);

/* Also makes those from `start` safe to write. All before `start` must be so already. */
long mapping_back(Mapping *mapping, size_t start, size_t end);

/* Gives the file its full length. */
long mapping_lengthen(Mapping *mapping);

/* Cuts the file off. Nothing may write past `length` any more. */
long mapping_trim(Mapping *mapping, size_t length);

/* Creates a file that only its owner may write, whatever the umask. Returns its descriptor. */
long create_profile_file(const char *path);

/* The process's limit on the size of files. Passing it would raise SIGXFSZ. */
size_t file_size_limit(void);

static inline const Segment *mapping_segment(const Mapping *mapping, size_t offset) {
  return &mapping->segments[63 - __builtin_clzl(offset / (FIRST_SEGMENT / 2) | 1)];
}

/* A record belongs to the segment that it starts in, and may reach past that segment's end. */
static inline void *mapping_at(const Mapping *mapping, size_t offset) {
  const Segment *segment = mapping_segment(mapping, offset);
  return segment->bytes + (offset - segment->start);
}

size_t mapping_offset(const Mapping *mapping, const void *address);

#endif
