/* What the writers of one bmon.out share with each other, and with `bprof --record`. To other
 * readers, all this is bytes to skip in the file's first record. */
#ifndef BMON_SHARING_H
#define BMON_SHARING_H

#include "bmon_format.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

/* The most that libbmon writes to one file: of stacks, and of counts that only add their times. */
enum { BMON_STACKS_ROOM = 256 << 20, BMON_TIMES_ROOM = 128 << 20 };
enum { BMON_LEAST_LENGTH = 32 << 10, BMON_FULL_LENGTH = BMON_STACKS_ROOM + BMON_TIMES_ROOM };

/* Where the disk or the longest file allowed is small, times leave most of it to stacks. */
static inline uint32_t bmon_times_room(uint64_t free_space, uint64_t longest_file) {
  uint64_t room = free_space / 8 < longest_file / 3 ? free_space / 8 : longest_file / 3;
  return room < BMON_TIMES_ROOM ? room : BMON_TIMES_ROOM;
}

typedef struct {
  BmonRef modules; /* the root of a search tree */
  uint32_t module_count;
  uint32_t times_size; /* in bytes, as is the next */
  uint32_t times_room;
} BmonTallies;

/* How each file that libbmon writes to begins. */
typedef struct {
  BmonHeader header;
  BmonProcess process;
  BmonTallies tallies;
} BmonOpening;

/* The roll is the one file that all processes of a recorded run share. bprof makes it in the
 * directory that BMON_ENV_COLLECT names, and each process adds its record as it starts. One that
 * takes a sample moves to a file of its own, if it can. */
#define BMON_ROLL_NAME BMON_FILE_NAME ".roll"

/* The kind of a process's record in the roll once it has moved. It is still kept up to date. */
enum { BMON_MOVED = UINT16_MAX };

enum { BMON_WARNING_COUNT = 8, BMON_WARNING_SIZE = 384 };

typedef struct {
  BmonOpening opening; /* its process has pid 0 */
  int64_t boot_ns;     /* the time of day at which the monotonic clock read 0, as the run began */
  uint32_t has_ended;  /* bprof no longer records */
  uint32_t topics;     /* a bit for each warning that some process has begun to write */
  char warnings[BMON_WARNING_COUNT][BMON_WARNING_SIZE];
  char text[BMON_WORD]; /* of that process */
} BmonRoll;

static inline uint64_t bmon_run_id(const char *directory) {
  return bmon_hash_bytes(BMON_HASH_SEED, (const unsigned char *)directory, strlen(directory));
}

/* A process that may not open the roll connects to this abstract socket. If it descends from bprof,
 * it gets one byte, and with that a descriptor of the roll. */
static inline struct sockaddr_un bmon_door_address(uint64_t run_id) {
  struct sockaddr_un address = {AF_UNIX, "\0bprof-"};
  for (char *digit = address.sun_path + sizeof "bprof-"; run_id; run_id >>= 4)
    *digit++ = "0123456789abcdef"[run_id & 15];
  return address;
}

#endif
