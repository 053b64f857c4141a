/* Stands in for the functions that create threads, so that each new one begins with us. */
#include "runtime.h"
#include "thread.h"
#include "thread_pool.h"

/* Both end in a tail call, which leaves no frame of ours in the thread's stacks. */
static void *run_pthread(void *prepared) {
  Thread *thread = prepared;
  thread_begin(thread);
  return ((void *(*)(void *))thread->routine)(thread->argument);
}

static int run_c11_thread(void *prepared) {
  Thread *thread = prepared;
  thread_begin(thread);
  return ((thrd_start_t)thread->routine)(thread->argument);
}

static size_t stack_size_of(const pthread_attr_t *attributes) {
  size_t size = 0;
  pthread_attr_t defaults;
  if (attributes)
    pthread_attr_getstacksize(attributes, &size);
  else if (pthread_attr_init(&defaults) == 0) {
    pthread_attr_getstacksize(&defaults, &size);
    pthread_attr_destroy(&defaults);
  }
  return size;
}

static Thread *prepare(void *routine, void *argument, const pthread_attr_t *attributes) {
  return runtime_start() ? thread_prepare(routine, argument, stack_size_of(attributes)) : NULL;
}

EXPORTED int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
                            void *(*routine)(void *), void *argument) {
  Thread *thread = prepare(routine, argument, attributes);
  if (!thread)
    return next_libc()->pthread_create(id, attributes, routine, argument);
  int error = next_libc()->pthread_create(id, attributes, run_pthread, thread);
  if (error)
    thread_pool_return(thread);
  return error;
}

INTERPOSED int thrd_create(thrd_t *id, thrd_start_t routine, void *argument) {
  Thread *thread = prepare(routine, argument, NULL);
  if (!thread)
    return next_libc()->thrd_create(id, routine, argument);
  int result = next_libc()->thrd_create(id, run_c11_thread, thread);
  if (result != thrd_success)
    thread_pool_return(thread);
  return result;
}
