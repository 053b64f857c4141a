/* A thread's latest stack. The next one mostly has the same outer frames, and checking a few words
 * of the stack for that is much quicker than unwinding them and finding them in the call tree. */
#ifndef BMON_SIGSAFE_TRAIL_H
#define BMON_SIGSAFE_TRAIL_H

#include "../bmon_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  FRAME_IS_PLAIN = 1,       /* its rule is, and it has its slots */
  FRAME_NEEDS_FP = 2,       /* with another frame pointer, its callers may be others */
  FRAME_IN_LIBRARY = 4,     /* which may be unloaded, and another put in its place */
  FRAME_ENTERS_LIBRARY = 8, /* and its callee is in another module */
};

typedef struct {
  uintptr_t sp, pc, fp;      /* `pc` is a return address, or 0 where the frame was interrupted */
  uint32_t pc_slot, fp_slot; /* how far from `sp` it keeps its caller's; NO_SLOT for nowhere */
  uint64_t place;
  uint64_t hash; /* of the places from the outermost frame to this one */
  BmonRef ref;   /* in the call tree */
  uint32_t flags;
} TrailFrame;

#define NO_SLOT UINT32_MAX

/* The frames lie elsewhere, outermost first. All zero is an empty trail. */
typedef struct {
  uint32_t depth;
  uint32_t checkable; /* so many of the outer frames can be recognized again */
  uint32_t entered;   /* so many have their `ref` */
} Trail;

/* Makes `count` frames, outermost first, follow the first `kept`. They may lie behind those in the
 * same array. `may_recur` needs a stack that begins with the thread's outermost frame. */
void trail_extend(Trail *trail, TrailFrame *frames, size_t kept, const TrailFrame *added,
                  size_t count, bool may_recur);

#endif
