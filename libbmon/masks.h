/* Stands between the program and its signal masks, which read as it set them. */
#ifndef BMON_MASKS_H
#define BMON_MASKS_H

#include "sigsafe/state.h"

/* For a thread that begins with all signals blocked: the mask to restore in place of `mask`.
 * The thread has the signal and the belief of its creator, from whom the mask came. */
uint64_t masks_begin_thread(Thread *thread, uint64_t mask);

/* The program claims these signals. Moves the calling thread off them, if there is a way. */
void masks_step_aside(uint64_t claimed);

#endif
