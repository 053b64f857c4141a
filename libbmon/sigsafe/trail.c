#include "trail.h"

#include "system.h"

/* A saved frame pointer is mostly just some variable of the caller, which may change freely. So it
 * is checked only where a frame further out needs it. Returns whether the step can be checked. */
static bool settle_step(TrailFrame *frame, const TrailFrame *caller) {
  if (!(caller->flags & FRAME_NEEDS_FP))
    frame->fp_slot = NO_SLOT;
  else if (frame->fp_slot == NO_SLOT)
    frame->flags |= FRAME_NEEDS_FP;
  return frame->flags & FRAME_IS_PLAIN;
}

static void mark_entry(TrailFrame *caller, const TrailFrame *callee) {
  bool is_entry =
      caller->flags & FRAME_IN_LIBRARY && (caller->place ^ callee->place) >> BMON_ADDRESS_BITS;
  caller->flags = (caller->flags & ~FRAME_ENTERS_LIBRARY) | (is_entry ? FRAME_ENTERS_LIBRARY : 0);
}

void trail_extend(Trail *trail, TrailFrame *frames, size_t kept, const TrailFrame *added,
                  size_t count, bool may_recur) {
  size_t checkable = kept;
  uint64_t hash = kept ? frames[kept - 1].hash : 0;
  for (size_t i = kept; i < kept + count; i++) {
    TrailFrame *frame = &frames[i];
    *frame = *added++;
    frame->hash = hash = mix((hash << 23 | hash >> 41) ^ frame->place);
    if (i > 0)
      mark_entry(frame - 1, frame);
    if (checkable == i && (i == 0 ? may_recur : settle_step(frame, frame - 1)))
      checkable++;
  }
  *trail = (Trail){kept + count, checkable, trail->entered < kept ? trail->entered : kept};
}
