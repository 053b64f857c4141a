#include "record/outside/outside.h"

#include "record/clock.h"
#include "record/outside/balance.h"
#include "record/outside/faults.h"
#include "record/outside/reaped.h"
#include "record/outside/refusal.h"
#include "record/proc.h"
#include "transform/merge.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

/* We use as much of these as their hard limits allow. */
static const int LIMITS[] = {RLIMIT_NOFILE, RLIMIT_MEMLOCK};

typedef struct {
  Recorder recorder;
  const RecordOptions *options;
  Plan plan;
  const Target *target;
  struct rlimit given_limits[G_N_ELEMENTS(LIMITS)];
  Profile *profile;
  Family *family;
  SampleLog *log;
  Converter *converter;
  Rings *rings;
  Counters *counters;
  Reaped *reaped;        /* NULL for a command */
  CounterTotals counted; /* at the start; after the stop, in between */
  uint64_t faults_before, faults;
  int64_t interval_ns, due_ns, accounts_due_ns;
} Outside;

static void take_record(const RecordHeader *record, unsigned ring, void *data) {
  Outside *outside = data;
  Source source = counters_source(outside->counters, origin_of(record)->counter);
  converter_take(outside->converter, record, ring, source);
}

static void read_rings(Outside *outside, int64_t until_ns) {
  rings_read(outside->rings, until_ns, take_record, outside);
}

static bool follow_command(Outside *outside, pid_t pid, GError **error) {
  int cause = counters_add_thread(outside->counters, pid, true);
  if (cause != 0)
    return refuse_target(pid, counters_per_thread(outside->counters), cause, error);
  family_add_command(outside->family, pid, outside->options->command, now_ns());
  return true;
}

/* Adds to `tried` the threads that it lacks. Returns 0, or the errno of a failure. */
static int follow_new_threads(Outside *outside, Member *member, const GArray *tids,
                              GHashTable *tried) {
  for (guint i = 0; i < tids->len; i++) {
    pid_t tid = g_array_index(tids, pid_t, i);
    if (!g_hash_table_add(tried, GINT_TO_POINTER(tid)))
      continue;
    int cause = counters_add_thread(outside->counters, tid, false);
    if (cause == 0)
      family_task(outside->family, member, tid);
    else if (cause != ESRCH)
      return cause;
    read_rings(outside, now_ns());
  }
  return 0;
}

/* The counters must leave some for the files that the process will map, and for /proc. */
static bool has_spare_descriptors(void) {
  enum { SPARE = 32 };
  int spares[SPARE], count = 0;
  while (count < SPARE && (spares[count] = open("/", O_PATH | O_CLOEXEC)) >= 0)
    count++;
  for (int i = 0; i < count; i++)
    close(spares[i]);
  return count == SPARE;
}

/* A thread that we have not reached yet may start another, which inherits nothing. So we list them
 * again until none is new. A process that starts threads all the time never gets there, but after
 * a few rounds its new threads all descend from ones that we have reached. */
static bool follow_process(Outside *outside, pid_t pid, GError **error) {
  enum { MAX_ROUNDS = 8 };
  Member *member = family_member(outside->family, pid, now_ns());
  g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
  int cause = 0;
  for (int round = 0; round < MAX_ROUNDS && cause == 0; round++) {
    guint known = g_hash_table_size(tried);
    proc_threads(pid, tids);
    cause = follow_new_threads(outside, member, tids, tried);
    if (g_hash_table_size(tried) == known)
      break;
  }
  if (cause == 0 && !has_spare_descriptors())
    cause = EMFILE;
  if (cause == 0 && g_hash_table_size(member->tasks) == 0)
    cause = ESRCH;
  if (cause != 0)
    return refuse_target(pid, tids->len * counters_per_thread(outside->counters), cause, error);
  /* From here on, the kernel tells of each new mapping. */
  family_refresh(outside->family, member, now_ns());
  return true;
}

static void wake_when_rings_fill(Outside *outside) {
  outside->recorder.descriptors = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
  for (unsigned ring = 0; ring < rings_count(outside->rings); ring++) {
    struct pollfd entry = {.fd = ring_descriptor(outside->rings, ring), .events = POLLIN};
    g_array_append_val(outside->recorder.descriptors, entry);
  }
}

static bool start(Recorder *recorder, const Target *target, GError **error) {
  Outside *outside = (Outside *)recorder;
  Plan *plan = &outside->plan;
  outside->target = target;
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++) {
    rlim_t most = outside->given_limits[i].rlim_max;
    setrlimit(LIMITS[i], &(struct rlimit){most, most});
  }
  if (!counters_probe(plan, error) || !(outside->rings = rings_open(plan, error)))
    return false;
  outside->interval_ns = plan_fit_to_rings(plan, rings_size(outside->rings));
  if (plan->event)
    wake_when_rings_fill(outside);
  outside->counters = counters_new(plan, outside->rings);
  if (!(target->is_attached ? follow_process : follow_command)(outside, target->pid, error))
    return false;
  outside->counted = counters_read(outside->counters);
  outside->reaped = target->is_attached ? reaped_new(target->pid) : NULL;
  outside->faults = outside->faults_before = faults_so_far(plan, target);
  int64_t now = now_ns();
  family_begin(outside->family, now);
  converter_begin(outside->converter, now);
  return true;
}

static bool is_any_ready(const GArray *descriptors) {
  for (guint i = 0; descriptors && i < descriptors->len; i++)
    if (g_array_index(descriptors, struct pollfd, i).revents)
      return true;
  return false;
}

/* A process's accounts vanish with it, so they are read often; but that must stay a small part of
 * our time, however many processes there are. */
static void read_accounts(Outside *outside, int64_t now) {
  enum { PAUSE_FOR_EACH_NS = 200000 };
  family_read_clocks(outside->family, now);
  if (outside->reaped && outside->profile->processes->len > 1)
    reaped_look(outside->reaped);
  uint64_t faults = faults_so_far(&outside->plan, outside->target);
  outside->faults = MAX(outside->faults, faults);
  outside->accounts_due_ns =
      now + (int64_t)g_hash_table_size(outside->family->members) * PAUSE_FOR_EACH_NS;
}

static int64_t attend(Recorder *recorder) {
  Outside *outside = (Outside *)recorder;
  int64_t now = now_ns();
  if (now < outside->due_ns && !is_any_ready(recorder->descriptors))
    return outside->due_ns - now;
  read_rings(outside, now);
  if (now >= outside->accounts_due_ns)
    read_accounts(outside, now);
  outside->due_ns = now + outside->interval_ns;
  now = now_ns();
  return MAX(outside->due_ns - now, 0);
}

static void keep_up(Recorder *recorder) {
  if (now_ns() >= ((Outside *)recorder)->due_ns)
    attend(recorder);
}

static void stop(Recorder *recorder) {
  Outside *outside = (Outside *)recorder;
  /* What is left to read after this takes too little time for the clocks to run ahead. */
  read_rings(outside, now_ns());
  int64_t now = now_ns();
  read_rings(outside, now);
  read_accounts(outside, now);
  CounterTotals total = counters_read(outside->counters), *counted = &outside->counted;
  for (Source source = 0; source < SOURCE_COUNT; source++)
    counted->counts[source] = total.counts[source] - counted->counts[source];
  counted->lost_records = total.lost_records - counted->lost_records;
  g_clear_pointer(&outside->counters, counters_free);
}

/* It may also adopt orphans that we never saw, and then its account tells nothing. That shows, as
 * ending processes takes less than making and running them. */
static double attached_cpu_ns(const Outside *outside) {
  const Profile *profile = outside->profile;
  double sum = reaped_ns(outside->reaped);
  for (Id id = 0; id < profile->processes->len; id++)
    if ((pid_t)profile_process(profile, id)->pid == outside->target->pid)
      sum += (double)profile_process(profile, id)->cpu_ns;
  return sum <= 2 * (double)outside->counted.counts[SOURCE_CLOCK] ? sum : 0;
}

static bool fill(Recorder *recorder, const Target *target, Profile *profile,
                 G_GNUC_UNUSED GError **error) {
  Outside *outside = (Outside *)recorder;
  Profile *own = outside->profile;
  sample_log_copy(outside->log, own);
  g_clear_pointer(&outside->log, sample_log_free);
  family_end(outside->family);
  Usage usage = {.reaped_ns = target->is_attached ? attached_cpu_ns(outside) : target->cpu_ns,
                 .faults = outside->faults - outside->faults_before};
  settle_balance(outside->family, converter_receipts(outside->converter), &outside->counted, usage);
  uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int();
  own->format = intern("bmon");
  own->start_ns = profile_process(own, 0)->start_ns;
  for (Id id = 0; id < own->processes->len; id++) {
    Process *process = profile_process(own, id);
    process->run_id = run_id;
    own->duration_ns = MAX(own->duration_ns, process->latest_ns - own->start_ns);
  }
  merge_part(profile, own, MERGE_KEEP_THREADS);
  return true;
}

static void free_outside(Recorder *recorder) {
  Outside *outside = (Outside *)recorder;
  g_clear_pointer(&outside->counters, counters_free);
  g_clear_pointer(&outside->rings, rings_free);
  g_clear_pointer(&recorder->descriptors, g_array_unref);
  g_clear_pointer(&outside->reaped, reaped_free);
  converter_free(outside->converter);
  g_clear_pointer(&outside->log, sample_log_free);
  family_free(outside->family);
  profile_free(outside->profile);
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++)
    setrlimit(LIMITS[i], &outside->given_limits[i]);
  g_free(outside);
}

Recorder *outside_recorder_new(const RecordOptions *options, GError **error) {
  static const RecorderClass class = {.start = start,
                                      .attend = attend,
                                      .keep_up = keep_up,
                                      .stop = stop,
                                      .fill = fill,
                                      .free = free_outside};
  Plan plan;
  if (!plan_make(&plan, options, error))
    return NULL;
  Outside *outside = g_new(Outside, 1);
  *outside = (Outside){
      .recorder = {.class = &class}, .options = options, .plan = plan, .profile = profile_new()};
  for (size_t i = 0; i < G_N_ELEMENTS(LIMITS); i++)
    getrlimit(LIMITS[i], &outside->given_limits[i]);
  outside->family = family_new(outside->profile, &outside->plan);
  outside->log = sample_log_new();
  outside->converter = converter_new(outside->family, outside->log);
  return &outside->recorder;
}
