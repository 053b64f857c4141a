/* The memory of sampled threads. One mapping holds a guard, an alternate stack and a Thread, so no
 * thread needs malloc. Mappings are reused and never unmapped, so the list can be walked at any
 * moment. */
#ifndef BMON_THREAD_POOL_H
#define BMON_THREAD_POOL_H

#include "sigsafe/state.h"

/* A cleared Thread, or NULL if the program may need that address space. */
Thread *thread_pool_take(void);
void thread_pool_return(Thread *thread);

/* The next one that is taken, from NULL to NULL. */
Thread *thread_pool_next(Thread *after);

/* The same, with those that wait in the pool. */
Thread *thread_pool_next_made(Thread *after);

#endif
