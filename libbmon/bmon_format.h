/* The layout of bmon.out, shared by the runtime that writes it and by bprof. doc/bmon-out.md is the
 * specification. All numbers are little-endian, as are all supported machines. */
#ifndef BMON_FORMAT_H
#define BMON_FORMAT_H

#include <stddef.h>
#include <stdint.h>

#define BMON_MAGIC "\211BMON\r\n\032"
#define BMON_FILE_NAME "bmon.out"

/* Set by `bprof --record` to its private directory. Every process then keeps its file there under
 * a unique name, whatever BPROFDIR says, and BPROF_HZ defaults to 1000. */
#define BMON_ENV_COLLECT "BPROF_COLLECT"

/* Set by `bprof --record --heap` to the mean number of bytes between two samples of the heap. */
#define BMON_ENV_HEAP "BPROF_HEAP"

/* Set by `bprof --record --repeat`, to have the machine's pace measured; see BmonPace. */
#define BMON_ENV_PACE "BPROF_PACE"

/* The heap's metrics. A period of 1 says that they are exact. */
#define BMON_ALLOC_SPACE "alloc_space"
#define BMON_ALLOC_OBJECTS "alloc_objects"
#define BMON_PEAK_SPACE "peak_space"
#define BMON_INUSE_SPACE "inuse_space"
#define BMON_INUSE_OBJECTS "inuse_objects"

enum { BMON_VERSION = 1, BMON_WORD = 8, BMON_MAX_DEPTH = 65536 };

typedef struct {
  char magic[8];
  uint32_t version;
  uint32_t header_size; /* records start here */
  uint64_t used;        /* records end here; a shorter file was cut, a longer one has spare room */
} BmonHeader;

/* Names an earlier record by its offset in the file, in words. 0 names none. */
typedef uint32_t BmonRef;

typedef enum {
  BMON_PENDING, /* reserved, not whole yet; the real kind is stored last */
  BMON_PROCESS,
  BMON_MODULE,
  BMON_THREAD,
  BMON_FRAME,
  BMON_COUNT,
  BMON_METRIC,
  BMON_VALUE,
  BMON_LOSS,
  BMON_SYSTEM_CALL,
  BMON_CALLS,
  BMON_PACE,
} BmonKind;

/* Readers skip kinds that they do not know, and bytes past the fields that they know. */
typedef struct {
  uint16_t kind;
  uint16_t words; /* the whole record's size */
} BmonRecord;

typedef enum { BMON_CLOCK_TIMER, BMON_CLOCK_PERF } BmonClock;

enum {
  BMON_PROCESS_FIRST = 1 << 0,        /* the program that began the run */
  BMON_PROCESS_EXITED = 1 << 1,       /* ended through exit(), so cpu_ns is final */
  BMON_PROCESS_PAUSED = 1 << 2,       /* sampling is paused now */
  BMON_PROCESS_PERF_REFUSED = 1 << 3, /* the rate needed perf_event_open, which was refused */
  BMON_PROCESS_WALL = 1 << 4,         /* waiting time was sampled too */
  BMON_PROCESS_SIGNAL_LOST = 1 << 5,  /* the program took the sampling signal away */
  BMON_PROCESS_OUTSIDE = 1 << 6,      /* bprof sampled it from outside, with no libbmon in it */
  BMON_PROCESS_REPEATED = 1 << 7,     /* its run is one of several that --repeat made */
};

/* One program image: a new one begins at fork and at exec. Times are updated in place. */
typedef struct {
  BmonRecord record;
  uint32_t flags;
  uint64_t run_id;   /* random, and shared by all processes of a run */
  int64_t start_ns;  /* since the Unix epoch */
  int64_t latest_ns; /* the exit, or else the last moment it was known to be alive */
  uint64_t period_ns;
  uint64_t cpu_ns;    /* true CPU time since this record began, pauses left out */
  uint64_t paused_ns; /* CPU time spent paused */
  uint32_t pid;
  uint32_t clock; /* BmonClock */
  uint32_t depth_limit;
  uint32_t program;       /* the executable's module number; that record may come later */
  uint32_t text_offset;   /* from the record's start: the host name, then the command line */
  uint32_t cpu_before_us; /* for the writer: the process's clock when cpu_ns was 0, modulo 2^32 */
} BmonProcess;

/* Modules are numbered from 1, in the order of their records; `number` repeats that. */
typedef struct {
  BmonRecord record;
  uint16_t number;
  uint16_t text_offset; /* the absolute path (or "[vdso]"), then the build id in hex, or "" */
  /* Without a build id, these tell whether the file was rebuilt. 0 is unknown. */
  uint64_t file_size;
  int64_t mtime_ns;
  uint64_t code_hash;
} BmonModule;

typedef struct {
  BmonRecord record;
  BmonRef process;
  uint32_t tid; /* 0 stands for all the threads that got no record of their own */
  uint32_t reserved;
  char name[16]; /* updated in place */
} BmonThread;

/* A node of the call tree. Addresses are the module's own ELF addresses, so neither load address
 * nor unloading matters to a reader. Module 0 is code outside every module, by run-time address.
 * An address lies inside its instruction: the writer has stepped back from return addresses. */
typedef struct {
  BmonRecord record;
  BmonRef caller;
  uint64_t place; /* module number << BMON_ADDRESS_BITS | address */
} BmonFrame;

enum { BMON_ADDRESS_BITS = 48 };

enum {
  BMON_COUNT_TRUNCATED = 1 << 0,  /* the outer frames are missing */
  BMON_COUNT_OVERFLOW = 1 << 1,   /* the file was full: time with no stack of its own */
  BMON_COUNT_WAITING = 1 << 2,    /* time off the CPU; wall time is this plus CPU time */
  BMON_COUNT_KERNEL = 1 << 3,     /* CPU time in the kernel, which the leaf's instruction entered */
  BMON_COUNT_PAST_STALL = 1 << 4, /* a clock interrupted user code: the leaf had yet to execute */
  BMON_COUNT_BLOCKED = 1 << 5,    /* with WAITING: for an event */
  BMON_COUNT_RUNNABLE = 1 << 6,   /* with WAITING: for a CPU */
  BMON_COUNT_TIMED = 1 << 7,      /* the record is a BmonTimedCount */
  BMON_COUNT_AT_STALL = 1 << 8,   /* user time whose leaf is the slow instruction itself */
  BMON_COUNT_ALLOCATION = 1 << 9, /* the leaf is the call that led into the allocator */
  /* The flags' upper half is a number: of a value's metric, or of a blocked count's system call. */
  BMON_COUNT_NUMBER_SHIFT = 16,
};

/* The samples of one thread on one stack, updated in place. Equal ones may repeat, and add up. */
typedef struct {
  BmonRecord record;
  BmonRef leaf; /* a frame, or none */
  BmonRef thread;
  uint32_t flags;
  uint64_t samples;
  uint64_t weight_ns;
} BmonCount;

/* A count whose samples all lie in one stretch of time, counted from its process's start_ns. */
typedef struct {
  BmonCount count;
  uint64_t from_ns, to_ns;
} BmonTimedCount;

enum { BMON_METRIC_SHOWN = 1 << 0 }; /* reports show it unless asked for another */

/* A measure other than CPU and wall time. Its weights are in BMON_VALUE records, which are laid out
 * as counts are, in this metric's unit. Release 1.0.0 skips both kinds. */
typedef struct {
  BmonRecord record;
  uint16_t number;      /* from 1, and its own in the file; the record may repeat */
  uint16_t text_offset; /* the name, then the unit */
  uint32_t flags;
  uint32_t reserved;
  uint64_t period;    /* one sample's usual weight, or 0 */
  uint64_t unsampled; /* weight that is known to exist, and that no value covers */
} BmonMetric;

enum { BMON_LOSS_REST = 1 << 0 }; /* it also explains all that its process's other losses do not */

/* Why some weight has no samples. It explains unsampled weight and adds none. Updated in place. */
typedef struct {
  BmonRecord record;
  BmonRef process;      /* or none, for the file as a whole */
  uint16_t metric;      /* its number, or 0 for CPU time */
  uint16_t text_offset; /* the cause, from bmon_losses.h; then a detail such as a name, or "" */
  uint32_t flags;
  uint64_t weight;
} BmonLoss;

/* Names the system call that blocked counts refer to by number. */
typedef struct {
  BmonRecord record;
  uint16_t number;      /* from 1, and unique in the file */
  uint16_t text_offset; /* the name, then "" */
} BmonSystemCall;

/* How often one call instruction has entered one function. Equal ones may repeat, and add up. */
typedef struct {
  BmonRecord record;
  uint32_t reserved;
  uint64_t caller, callee; /* places, as in BmonFrame */
  uint64_t calls;          /* updated in place */
} BmonCalls;

/* How quickly the machine ran a fixed loop in the course of a process. They may repeat, and add up.
 * Updated in place. */
typedef struct {
  BmonRecord record;
  BmonRef process;
  uint64_t probes;
  uint64_t rate_sum; /* for each probe, how many such would fit into a second */
} BmonPace;

/* code_hash starts at BMON_HASH_SEED and takes in the file bytes of each readable PT_LOAD segment
 * that is not writable, in order. It is 0 where they exceed BMON_HASH_LIMIT. Signal-safe. */
#define BMON_HASH_SEED UINT64_C(0xcbf29ce484222325)
enum { BMON_HASH_LIMIT = 1 << 20 };

static inline uint64_t bmon_hash_bytes(uint64_t hash, const unsigned char *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): words are read as bytes */
    hash = (hash ^ bytes[i]) * UINT64_C(0x100000001b3);
  return hash;
}

#endif
