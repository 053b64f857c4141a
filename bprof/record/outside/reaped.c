#include "record/outside/reaped.h"

#include "record/proc.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* User and kernel time are each rounded down to a tick. */
enum { ROUNDING_TICKS = 2 };

struct Reaped {
  pid_t pid;
  GArray *earlier_children; /* and their descendants, which it may adopt; those that are not gone */
  int64_t latest_ticks, sum_ticks;
};

static int64_t read_ticks(pid_t pid) {
  return (int64_t)(proc_stat_field(pid, STAT_CHILDREN_USER_TIME) +
                   proc_stat_field(pid, STAT_CHILDREN_KERNEL_TIME));
}

static void start_afresh(Reaped *reaped) {
  reaped->latest_ticks = read_ticks(reaped->pid);
  reaped->sum_ticks -= ROUNDING_TICKS;
}

Reaped *reaped_new(pid_t pid) {
  Reaped *reaped = g_new(Reaped, 1);
  *reaped = (Reaped){.pid = pid, .earlier_children = g_array_new(FALSE, FALSE, sizeof(pid_t))};
  GArray *earlier = reaped->earlier_children;
  proc_add_all_children(pid, earlier);
  for (guint i = 0; i < earlier->len; i++)
    proc_add_all_children(g_array_index(earlier, pid_t, i), earlier);
  start_afresh(reaped);
  return reaped;
}

void reaped_free(Reaped *reaped) {
  g_array_unref(reaped->earlier_children);
  g_free(reaped);
}

/* Returns whether any was gone. */
static bool drop_gone(GArray *children) {
  guint before = children->len;
  for (guint i = before; i-- > 0;)
    if (kill(g_array_index(children, pid_t, i), 0) != 0 && errno == ESRCH)
      g_array_remove_index_fast(children, i);
  return children->len < before;
}

void reaped_look(Reaped *reaped) {
  int64_t ticks = read_ticks(reaped->pid);
  if (ticks <= reaped->latest_ticks)
    return;
  if (drop_gone(reaped->earlier_children)) {
    start_afresh(reaped);
    return;
  }
  reaped->sum_ticks += ticks - reaped->latest_ticks;
  reaped->latest_ticks = ticks;
}

double reaped_ns(const Reaped *reaped) {
  return 1e9 * (double)MAX(reaped->sum_ticks, 0) / (double)sysconf(_SC_CLK_TCK);
}
