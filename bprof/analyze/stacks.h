/* Whole stacks by name: traces that differ only in thread or line are one stack. */
#ifndef BPROF_ANALYZE_STACKS_H
#define BPROF_ANALYZE_STACKS_H

#include "analyze/tally.h"

typedef struct {
  Id trace;          /* the heaviest that has this stack */
  bool is_truncated; /* in some of its traces */
  Tally cost;
} Stack;

/* How frames are named, and so what counts as one stack. The first two go by function, and differ
 * in nameless code. The last gives "PATH:LINE" to each frame that has a line and an absolute path.
 */
typedef enum { NAMELESS_BY_MODULE, NAMELESS_BY_OFFSET, FRAMES_BY_LINE } FrameNaming;

/* An array of Stack, the largest absolute weight first. */
GArray *stacks_new(const Profile *profile, FrameNaming naming);

/* Fills `names` with the interned names of a trace's frames, the innermost first. */
void stack_names(const Profile *profile, Id trace, FrameNaming naming, GPtrArray *names);

/* How many different stacks of locations have a part in the shown metric. */
size_t count_distinct_stacks(const Profile *profile);

#endif
