#include "record/wall/wall.h"

#include "base/notes.h"
#include "base/output.h"
#include "bmon_format.h"
#include "read/bmon_files.h"
#include "record/clock.h"
#include "record/proc.h"
#include "record/wall/watch.h"
#include "write/exports.h"

#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Looks follow the sampling rate between these intervals, and come more rarely where they would
 * take more than one part in COST_RATIO of a CPU. */
#define MIN_INTERVAL_NS MILLISECOND_NS
#define MAX_INTERVAL_NS (10 * MILLISECOND_NS)
enum { COST_RATIO = 10 };

typedef struct {
  Recorder recorder;
  char *directory;
  char *finished; /* below it, so that the listing at each look stays short */
  UnwindTables *tables;
  GHashTable *watches; /* by file name; NULL for a file that we leave as it is */
  int64_t period_ns, last_ns, due_ns;
  double cost_ns; /* of a look, smoothed */
  bool has_warned;
} Wall;

static void free_watch(void *watch) {
  if (watch)
    watch_free(watch);
}

static void free_wall(Recorder *recorder) {
  Wall *wall = (Wall *)recorder;
  g_hash_table_unref(wall->watches);
  unwind_tables_free(wall->tables);
  g_free(wall->finished);
  g_free(wall->directory);
  g_free(wall);
}

static void find_new_processes(Wall *wall) {
  g_autoptr(GDir) listing = g_dir_open(wall->directory, 0, NULL);
  for (const char *name; listing && (name = g_dir_read_name(listing));) {
    if (!g_str_has_prefix(name, BMON_FILE_NAME) || g_hash_table_contains(wall->watches, name))
      continue;
    g_autofree char *path = g_build_filename(wall->directory, name, NULL);
    Watch *watch = watch_new(path, wall->tables);
    if (!watch)
      continue;
    g_hash_table_insert(wall->watches, g_strdup(name), watch);
    wall->period_ns = CLAMP(watch_process(watch)->period_ns, MIN_INTERVAL_NS, MAX_INTERVAL_NS);
  }
}

static bool replace_file(const Wall *wall, const char *name, Watch *watch, GError **error) {
  g_autoptr(Profile) profile = watch_finish(watch, error);
  if (!profile)
    return false;
  /* Until the final merge, readers must see CPU time alone, or they could not add the live files.
   */
  profile_process(profile, 0)->has_wall_time = false;
  g_autofree char *old = g_build_filename(wall->directory, name, NULL);
  g_autofree char *path =
      g_strdup_printf("%s/%s.%" PRId64, wall->finished, name, watch_process(watch)->start_ns);
  g_autoptr(Output) output = output_open(path, error);
  if (!output || !write_bmon(profile, output_stream(output), error) ||
      !output_publish(output, error))
    return false;
  unlink(old);
  return true;
}

static void warn_once(Wall *wall, const Watch *watch, const char *cause) {
  if (!wall->has_warned)
    note_warning("the waiting time of process %u is missing: %s", watch_process(watch)->pid, cause);
  wall->has_warned = true;
}

/* Drops the watch that the iterator is at. */
static void retire(Wall *wall, GHashTableIter *iterator, const char *name, Watch *watch) {
  g_autoptr(GError) error = NULL;
  if (!watch_has_seen_process(watch)) {
    g_hash_table_iter_replace(iterator, NULL);
  } else if (replace_file(wall, name, watch, &error)) {
    g_hash_table_iter_remove(iterator);
  } else {
    warn_once(wall, watch, error->message);
    g_hash_table_iter_replace(iterator, NULL);
  }
}

static void look_at_all(Wall *wall, int64_t interval_ns) {
  const char *name;
  Watch *watch;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, wall->watches);
       g_hash_table_iter_next(&iterator, (void **)&name, (void **)&watch);) {
    WatchState state = watch ? watch_look(watch, interval_ns) : WATCH_RUNNING;
    if (state == WATCH_ENDED)
      retire(wall, &iterator, name, watch);
    else if (state == WATCH_FORBIDDEN)
      warn_once(wall, watch,
                "the kernel forbids looking into it; --wall needs kernel.yama.ptrace_scope 0 or 1, "
                "and a process that keeps its user and stays dumpable");
  }
}

static int64_t attend(Recorder *recorder) {
  Wall *wall = (Wall *)recorder;
  enum { SMOOTHING = 8, MAX_LATENESS = 4 };
  int64_t now = now_ns();
  if (now < wall->due_ns)
    return wall->due_ns - now;
  int64_t usual_ns = MAX(wall->period_ns, (int64_t)(COST_RATIO * wall->cost_ns));
  int64_t cpu_before_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);
  find_new_processes(wall);
  /* After we were stopped or starved, one look must not stand for all that time. */
  look_at_all(wall, CLAMP(now - wall->last_ns, 1, MAX_LATENESS * MAX(usual_ns, MAX_INTERVAL_NS)));
  wall->cost_ns += (clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns - wall->cost_ns) / SMOOTHING;
  wall->last_ns = now;
  /* Uneven steps cannot lock on to a periodic program. */
  wall->due_ns = now + (int64_t)(usual_ns * g_random_double_range(0.5, 1.5));
  now = now_ns();
  return MAX(wall->due_ns - now, 0);
}

static void stop(Recorder *recorder) {
  Wall *wall = (Wall *)recorder;
  const char *name;
  Watch *watch;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, wall->watches);
       g_hash_table_iter_next(&iterator, (void **)&name, (void **)&watch);)
    if (watch)
      retire(wall, &iterator, name, watch);
}

static bool start(G_GNUC_UNUSED Recorder *recorder, G_GNUC_UNUSED const Target *target,
                  G_GNUC_UNUSED GError **error) {
  /* With slack, the kernel would wake us together with the threads that we want to find asleep. */
  prctl(PR_SET_TIMERSLACK, 1);
  return true;
}

Recorder *wall_recorder_new(const char *directory) {
  static const RecorderClass CLASS = {
      .start = start, .attend = attend, .stop = stop, .free = free_wall};
  if (!proc_schedule(getpid(), getpid(), &(Schedule){0})) {
    note_warning("/proc/self/schedstat is missing, so only CPU time is recorded; "
                 "--wall needs /proc and a kernel with CONFIG_SCHED_INFO");
    return NULL;
  }
  Wall wall = {.recorder.class = &CLASS,
               .directory = g_strdup(directory),
               .finished = g_build_filename(directory, COLLECT_PREFIX "finished", NULL),
               .tables = unwind_tables_new(),
               .watches = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_watch),
               .period_ns = MIN_INTERVAL_NS,
               .last_ns = now_ns()};
  mkdir(wall.finished, 0777);
  return g_memdup2(&wall, sizeof wall);
}
