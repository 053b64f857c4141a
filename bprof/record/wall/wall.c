#include "record/wall/wall.h"

#include "base/notes.h"
#include "record/clock.h"
#include "record/wall/waits.h"
#include "record/wall/watch.h"

#include <sys/prctl.h>
#include <unistd.h>

/* Looks follow the sampling rate between these rates, and come more rarely where they would take
 * more than one part in COST_RATIO of a CPU. */
enum { FEWEST_LOOKS_HZ = 100, MOST_LOOKS_HZ = 1000, COST_RATIO = 10 };

enum { DEFAULT_DEPTH = 1024, SPAN_BUDGET = 100000 };

typedef struct {
  Recorder recorder;
  const Target *target;
  Survey survey;
  GHashTable *watches;   /* by process id */
  GHashTable *strangers; /* the children that we, or an attached process, had before */
  int64_t period_ns, last_ns, due_ns;
  int64_t epoch_offset_ns; /* from now_ns() to the time since the Unix epoch */
  double cost_ns;          /* of a look, smoothed */
  const char *ban;         /* interned: why the survey found a process forbidden; or NULL */
} Wall;

static void watch_if_new(Wall *wall, pid_t pid, bool is_newborn) {
  void *key = GINT_TO_POINTER(pid);
  if (pid == wall->target->witness || g_hash_table_contains(wall->watches, key) ||
      g_hash_table_contains(wall->strangers, key))
    return;
  Watch *watch = watch_new(&wall->survey, pid, is_newborn);
  if (watch)
    g_hash_table_insert(wall->watches, key, watch);
}

static bool is_paused(const Wall *wall, const Watch *watch) {
  Recorder *sampler = wall->survey.sampler;
  return sampler->class->is_paused &&
         sampler->class->is_paused(sampler, watch_process(watch)->inner_pid);
}

static char *explain_ban(pid_t pid, bool is_attached) {
  enum { YAMA_DESCENDANTS_ONLY = 1, YAMA_NOBODY = 3 };
  ThreadStatus status;
  if (proc_status(pid, pid, &status) && !status.has_our_ids)
    return g_strdup("it runs as another user or group; run bprof as root");
  if (!proc_may_examine(pid))
    return g_strdup("it is not dumpable, or has privileges that bprof lacks; run bprof as root");
  g_autofree char *text = NULL;
  g_file_get_contents("/proc/sys/kernel/yama/ptrace_scope", &text, NULL, NULL);
  long scope = text ? strtol(text, NULL, 10) : 0;
  if (scope >= YAMA_NOBODY)
    return g_strdup("kernel.yama.ptrace_scope is 3, which only a restart can lower");
  if (scope > YAMA_DESCENDANTS_ONLY || (scope == YAMA_DESCENDANTS_ONLY && is_attached))
    return g_strdup_printf("kernel.yama.ptrace_scope is %ld; run bprof as root, or set that to 0",
                           scope);
  return g_strdup("a security policy denies bprof the right to ptrace it; the system's log says "
                  "which");
}

static void look_at_all(Wall *wall, int64_t interval_ns) {
  GArray *children = wall->survey.children;
  /* A command's orphans become our children. */
  if (!wall->target->is_attached)
    proc_add_children(getpid(), getpid(), children);
  for (guint i = 0; i < children->len; i++)
    watch_if_new(wall, g_array_index(children, pid_t, i), true);
  g_array_set_size(children, 0);
  Watch *watch;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, wall->watches);
       g_hash_table_iter_next(&iterator, NULL, (void **)&watch);)
    if (!watch_look(watch, interval_ns, is_paused(wall, watch)))
      g_hash_table_iter_remove(&iterator);
  if (wall->survey.forbidden && !wall->ban) {
    g_autofree char *cause = explain_ban(wall->survey.forbidden, wall->target->is_attached);
    wall->ban = intern(cause);
  }
}

static bool start(Recorder *recorder, const Target *target, G_GNUC_UNUSED GError **error) {
  Wall *wall = (Wall *)recorder;
  /* With slack, the kernel would wake us together with the threads that we want to find asleep. */
  prctl(PR_SET_TIMERSLACK, 1);
  wall->target = target;
  watch_if_new(wall, target->pid, !target->is_attached);
  g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_add_all_children(target->is_attached ? target->pid : getpid(), children);
  for (guint i = 0; i < children->len; i++)
    if (g_array_index(children, pid_t, i) != target->pid)
      g_hash_table_add(wall->strangers, GINT_TO_POINTER(g_array_index(children, pid_t, i)));
  wall->epoch_offset_ns = clock_ns(CLOCK_REALTIME) - now_ns();
  /* The first look reads every stack, which must not use up the time that was asked for. */
  if (target->is_attached)
    look_at_all(wall, wall->period_ns);
  wall->last_ns = now_ns();
  return true;
}

static int64_t usual_interval(const Wall *wall) {
  return MAX(wall->period_ns, (int64_t)(COST_RATIO * wall->cost_ns));
}

/* After we were stopped or starved, one look must not stand for all that time. */
static int64_t interval_up_to(const Wall *wall, int64_t now) {
  enum { MAX_LATENESS = 4 };
  int64_t longest_ns = MAX_LATENESS * MAX(usual_interval(wall), SECOND_NS / FEWEST_LOOKS_HZ);
  return CLAMP(now - wall->last_ns, 1, longest_ns);
}

static int64_t attend(Recorder *recorder) {
  enum { SMOOTHING = 8 };
  Wall *wall = (Wall *)recorder;
  int64_t now = now_ns();
  if (now < wall->due_ns)
    return wall->due_ns - now;
  int64_t usual_ns = usual_interval(wall), cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  look_at_all(wall, interval_up_to(wall, now));
  wall->cost_ns += (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns - wall->cost_ns) / SMOOTHING;
  wall->last_ns = now;
  /* Uneven steps cannot lock on to a periodic program. */
  wall->due_ns = now + (int64_t)(usual_ns * g_random_double_range(0.5, 1.5));
  now = now_ns();
  return MAX(wall->due_ns - now, 0);
}

/* With many threads the last look may lie far back, so threads that live on get one more. */
static void stop(Recorder *recorder) {
  Wall *wall = (Wall *)recorder;
  look_at_all(wall, interval_up_to(wall, now_ns()));
  g_hash_table_remove_all(wall->watches);
}

static bool fill(Recorder *recorder, G_GNUC_UNUSED const Target *target, Profile *profile,
                 G_GNUC_UNUSED GError **error) {
  const Wall *wall = (Wall *)recorder;
  if (wall->ban)
    note_warning("the waiting time of process %d is on no line: %s", wall->survey.forbidden,
                 wall->ban);
  unwind_tables_keep_files(wall->survey.tables);
  add_waits(profile, wall->survey.journal, wall->epoch_offset_ns);
  return true;
}

static void free_wall(Recorder *recorder) {
  Wall *wall = (Wall *)recorder;
  g_hash_table_unref(wall->watches);
  g_hash_table_unref(wall->strangers);
  g_array_unref(wall->survey.children);
  journal_free(wall->survey.journal);
  unwind_tables_free(wall->survey.tables);
  g_free(wall);
}

/* The sampler complains of a bad value. */
static unsigned number_in_variable(const char *name, unsigned most, unsigned otherwise) {
  const char *text = g_getenv(name);
  guint64 number;
  return text && g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL) ? number : otherwise;
}

Recorder *wall_recorder_new(const RecordOptions *options, Recorder *sampler) {
  static const RecorderClass CLASS = {
      .start = start, .attend = attend, .stop = stop, .fill = fill, .free = free_wall};
  if (!proc_schedule(getpid(), getpid(), &(Schedule){0})) {
    note_warning("/proc/self/schedstat is missing, so only CPU time is recorded; "
                 "--wall needs /proc and a kernel with CONFIG_SCHED_INFO");
    return NULL;
  }
  if (access("/proc/thread-self/children", F_OK) != 0)
    note_warning("/proc lists no process's children, so these get no waiting time; "
                 "that needs a kernel with CONFIG_PROC_CHILDREN");
  unsigned hz = options->hz ? options->hz : number_in_variable("BPROF_HZ", UINT_MAX, MOST_LOOKS_HZ);
  Wall wall = {
      .recorder.class = &CLASS,
      .survey = {.sampler = sampler,
                 .journal = journal_new(SPAN_BUDGET),
                 .tables = unwind_tables_new(),
                 .depth_limit = number_in_variable("BPROF_DEPTH", MAX_STACK_DEPTH, DEFAULT_DEPTH),
                 .children = g_array_new(FALSE, FALSE, sizeof(pid_t))},
      .watches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)watch_free),
      .strangers = g_hash_table_new(NULL, NULL),
      .period_ns = SECOND_NS / CLAMP(hz, FEWEST_LOOKS_HZ, MOST_LOOKS_HZ)};
  return g_memdup2(&wall, sizeof wall);
}
