/* Wall time split into running, runnable and blocked, by thread and by line. */
#ifndef BPROF_ANALYZE_WAITING_H
#define BPROF_ANALYZE_WAITING_H

#include "analyze/totals.h"

/* Parts of the shown metric. */
typedef struct {
  double total, running, runnable, blocked;
  double running_samples;
  double unexplained;      /* waiting of neither kind, as all that release 1.0.0 recorded */
  const char *system_call; /* the one that most of `blocked` was in, or NULL */
} Split;

/* Whether the shown metric tells blocked from runnable time on every line. Unexplained waiting that
 * has no stack is on no line, and a shared host can leave some in any recording. */
bool waiting_is_split(const Profile *profile);

Split split_of_profile(const Profile *profile);

/* By the id of a line's row. The caller frees it. */
Split *split_by_line(const Totals *totals, Measure measure);

typedef struct {
  Id thread; /* NO_ID for traces that have none */
  Split split;
} ThreadTime;

/* By thread id, and one more for traces that have none. The caller frees it. */
Split *split_by_thread(const Profile *profile);

/* An array of ThreadTime for the threads that have any weight, those that ran longest first. */
GArray *busiest_threads(const Profile *profile);

/* Whether a thread was blocked all its life, but for the little that starting and waking take. */
bool did_nothing_but_wait(const Split *thread);

/* A view of a profile that leaves those threads out. It borrows from that profile. */
typedef struct {
  Profile profile;
  GArray *idle; /* thread ids */
  double idle_weight;
} WithoutIdle;

/* NULL where no thread was idle, or all were. */
WithoutIdle *without_idle_threads(const Profile *profile);
void without_idle_free(WithoutIdle *rest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(WithoutIdle, without_idle_free)

/* A sentence on how many threads wanted a CPU and how many had one, where they spent a notable part
 * of their active time waiting for one; else NULL. The caller frees it. */
char *cpu_shortage_note(const Profile *profile);

#endif
