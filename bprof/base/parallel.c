#include "base/parallel.h"

#include <stdatomic.h>

enum { MOST_HELPERS = 3 };

typedef struct {
  void (*job)(guint index, void *data);
  void *data;
  guint count;
  atomic_uint next;
} Jobs;

static void *take_jobs(void *data) {
  Jobs *jobs = data;
  for (guint index; (index = jobs->next++) < jobs->count;)
    jobs->job(index, jobs->data);
  return NULL;
}

/* A thread that cannot be had leaves more for the others. */
void run_in_parallel(guint count, void (*job)(guint index, void *data), void *data) {
  Jobs jobs = {job, data, count, 0};
  GThread *helpers[MOST_HELPERS] = {NULL};
  for (guint i = 0; i < MOST_HELPERS && i + 1 < MIN(count, g_get_num_processors()); i++)
    helpers[i] = g_thread_try_new("bprof", take_jobs, &jobs, NULL);
  take_jobs(&jobs);
  for (guint i = 0; i < MOST_HELPERS; i++)
    g_clear_pointer(&helpers[i], g_thread_join);
}
