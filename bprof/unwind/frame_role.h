/* How a frame is joined to the one outside it. */
#ifndef BPROF_UNWIND_FRAME_ROLE_H
#define BPROF_UNWIND_FRAME_ROLE_H

typedef enum {
  FRAME_CALLED,
  FRAME_INTERRUPTING, /* its caller made no call, but was interrupted, as by a signal */
  FRAME_OUTERMOST,
  FRAME_SWITCHING, /* it has moved to another stack, and no rule leads back */
} FrameRole;

#endif
