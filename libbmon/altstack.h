/* The handler runs on an alternate stack, since a thread's own may be nearly used up. A thread has
 * only one, so a program that sets its own shares it, or is lent ours if its own is too small. */
#ifndef BMON_ALTSTACK_H
#define BMON_ALTSTACK_H

#include "sigsafe/state.h"

void altstack_begin(Thread *thread);

/* False if ours is still in use. */
bool altstack_end(Thread *thread);

#endif
