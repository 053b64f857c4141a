/* Measures how fast the machine runs at the moment. On a shared host the same work can take half
 * as much CPU time again from one second to the next, and the gate for CI has to allow for that. */
#ifndef BMON_SIGSAFE_PACE_H
#define BMON_SIGSAFE_PACE_H

#include "state.h"

/* Takes a few microseconds. Does nothing before the thread's first sample. */
void pace_probe(Thread *thread);

#endif
