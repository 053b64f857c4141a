/* The entries of a profile's tables: from source files down to sampled stacks. */
#ifndef BPROF_MODEL_ENTRIES_H
#define BPROF_MODEL_ENTRIES_H

#include "model/instruction.h"
#include "model/module.h"
#include "model/process.h"

#include <glib.h>

/* Readers refuse deeper stacks. */
enum { MAX_STACK_DEPTH = 65536 };

typedef struct {
  const char *path;        /* as the profile or DWARF names it; absolute once it is found */
  bool is_found;           /* these three are set by source/ */
  bool is_yours;           /* found, and at or below the current or a -d directory */
  bool is_edited;          /* since it was built, as far as source/ can tell */
  int64_t built_ns;        /* the mtime of a binary that was built from it, or 0 */
  const char *md5;         /* of the text that was compiled, in hex, where DWARF has it */
  const char *fingerprint; /* of the text that a base was recorded with; see source/moves.h */
  GArray *code_lines;      /* uint32_t lines with code, unordered, with repeats; NULL if unknown */
} File;

/* Functions are equal by name and file, or else by name and module name. */
typedef struct {
  const char *name;         /* for display */
  const char *linkage_name; /* or NULL */
  const char *module_name;  /* as from module_name(), or NULL */
  Id file;                  /* where it is defined, or NO_ID */
  uint32_t line;            /* where it starts, or 0 */
  bool is_wrapper;          /* by --wrapper: it has no own cost, as if it were not the user's */
  bool is_unnamed;          /* stands for all of a module's nameless code, as "[libz.so.1]" */
} Function;

typedef struct {
  Id function;
  Id file;       /* of this line, which need not be the function's; or NO_ID */
  uint32_t line; /* 0 for none; in any frame but a stack's innermost, the line of the call */
} Frame;

typedef enum {
  ADDRESS_NONE,
  ADDRESS_ELF,         /* as the module was linked; with no module, a run-time address */
  ADDRESS_FILE_OFFSET, /* into the module's file */
  ADDRESS_PERF,        /* a file offset or a run-time address: perf script does not say */
} AddressKind;

/* A place in the code. A reader gives an address, frames, or both; symbol/ makes frames from
 * addresses. After profile_name_unknown_code, every location has a frame. */
typedef struct {
  Id module; /* or NO_ID */
  AddressKind address_kind;
  uint64_t address;      /* inside the instruction: return addresses are already stepped back */
  int64_t symbol_offset; /* ADDRESS_PERF: how far into the last frame's symbol that is, or -1 */
  uint32_t frame_count;
  Frame *frames; /* the innermost inlined function first, the physical one last */
  /* Of a call into another module: the name that the code asks for, such as "strlen"; or NULL. */
  const char *imported_callee;
  uint64_t nameless_start; /* of the function around nameless code, by its unwind data; or 0 */
} Location;

/* A pprof label other than a thread's. Sets of them are only carried from input to output. */
typedef struct {
  const char *key;
  const char *text; /* NULL for a number */
  const char *unit; /* or NULL */
  int64_t number;
} Label;

typedef struct {
  uint32_t count;
  Label *labels;
} LabelSet;

/* What a thread was doing at its leaf. */
typedef enum {
  ACTIVITY_RUNNING,  /* also where the profile does not say */
  ACTIVITY_KERNEL,   /* running in a system call or a page fault, which the leaf entered */
  ACTIVITY_WAITING,  /* off the CPU, where the profile does not say why */
  ACTIVITY_BLOCKED,  /* waiting for an event */
  ACTIVITY_RUNNABLE, /* waiting for a CPU */
} Activity;

static inline bool activity_is_waiting(Activity activity) {
  return activity >= ACTIVITY_WAITING;
}

/* All the samples of one thread with one stack and one activity. Its values are in each Metric. */
typedef struct {
  const Id *locations; /* the leaf first */
  uint32_t depth;      /* in a profile at least 1: an empty stack becomes "[no stack]" */
  Id thread;           /* or NO_ID */
  Id labels;           /* or NO_ID */
  Activity activity;
  const char *system_call; /* the interned name of the one that it was blocked in, or NULL */
  /* A clock interrupted user code, so the leaf is the instruction after the one that was slow. */
  bool is_past_stall;
  bool may_be_fault;  /* with that: or else a page fault did, and the leaf is its very cause */
  Work work;          /* what the leaf's time went to; symbol/ finds it */
  bool is_allocation; /* the leaf is a call that led into the allocator, which has no frame */
  bool is_truncated;  /* the outer frames are missing */
  bool is_base;       /* from the base of a difference; its weights are negated */
} Trace;

/* Counted calls. gmon.out has them in place of stacks, and its callers are good for their function
 * only. Beside stacks, the caller is the very call. */
typedef struct {
  Id caller; /* a location, or NO_ID */
  Id callee;
  int64_t calls; /* those of a base are negated */
} Arc;

#endif
