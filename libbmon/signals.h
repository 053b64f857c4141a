/* Shares SAMPLE_SIGNAL with the program, which sees the action and the masks that it set. */
#ifndef BMON_SIGNALS_H
#define BMON_SIGNALS_H

#include "sigsafe/state.h"

void signals_start(void);

/* Lets samples through the mask that a thread was born with. */
void signals_begin_thread(Thread *thread);

/* Whether the program has replaced our handler behind libc's back. Signal-safe. */
bool signals_were_taken(void);

#endif
