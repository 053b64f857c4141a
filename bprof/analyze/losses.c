#include "analyze/losses.h"

#include "analyze/recording.h"
#include "analyze/units.h"
#include "bmon_losses.h"

#include <math.h>

#define ALERT_SHARE 0.1

/* Less time than this is a few ticks at the ends of a run too short to rank lines by. */
#define ALERT_FLOOR_NS 25e6

enum { MAX_SHOWN_DETAILS = 3 };

typedef struct {
  const char *cause, *description, *remedy;
} Wording;

static const Wording WORDINGS[] = {
    {LOSS_BRIEF, "processes ended before their first sample",
     "raise --hz, or use bprof --record --outside"},
    {LOSS_LOADING, "it went to loading programs, before libbmon could start in them",
     "start fewer programs, or see into the loader with bprof --record --outside"},
    {LOSS_OUTSIDE_LIFE, "it went to ending processes, or to very brief ones without libbmon",
     "start fewer processes, or use bprof --record --outside"},
    {LOSS_STATIC, "nothing can be preloaded into a statically linked program",
     "use bprof --record --outside, or link it with -lbmon"},
    {LOSS_GO, "libbmon cannot enter a Go program", "use bprof --record --outside"},
    {LOSS_32_BIT, "libbmon cannot enter a 32-bit program", "build it for 64 bits"},
    {LOSS_PRIVILEGED, "nothing can be preloaded into a program that gains privileges",
     "run a plain copy of it"},
    {LOSS_NO_PRELOAD, "a program was started without LD_PRELOAD or BPROF_COLLECT",
     "pass both variables on to it, or use bprof --record --outside"},
    {LOSS_NOT_ENTERED, "libbmon did not start in a program", "use bprof --record --outside"},
    {LOSS_FILE_LOST, "a process's samples were removed, or could not be read",
     "set TMPDIR to a directory that the command leaves alone"},
    {LOSS_UNKNOWN, "the profile does not say why",
     "record it with bprof --record --outside, which needs nothing of the program"},
    {LOSS_SIGNAL_TAKEN, "the program took the sampling signal for itself",
     "use bprof --record --outside, which sends no signal"},
    {LOSS_TAIL, "threads ended before their next sample was due",
     "let them do more work, or use bprof --record --outside --hz=10000"},
    {LOSS_BETWEEN_TICKS, "it passed in bursts that fell between the kernel's ticks",
     "use bprof --record --outside, as root if the time is the kernel's"},
    {LOSS_SIGNAL_BLOCKED, "the program kept the sampling signal blocked",
     "use bprof --record --outside, which sends no signal"},
    {LOSS_TIMER_LIMIT, "the limit on pending signals allowed no timer", "raise ulimit -i"},
    {LOSS_TIMER_REFUSED, "the system refused timer_create, as a seccomp filter may",
     "allow that call, or use bprof --record --outside"},
    {LOSS_UNSEEN_THREADS,
     "threads started out of libbmon's sight: by clone, by libc, or under RTLD_DEEPBIND",
     "use bprof --record --outside"},
    {LOSS_ENDING_THREADS,
     "it went to the last steps of ending threads, such as freeing their memory, or to threads "
     "that started out of libbmon's sight",
     "use bprof --record --outside"},
    {LOSS_ADDRESS_SPACE, "the limit on address space left no room to sample every thread",
     "raise ulimit -v, or use bprof --record --outside"},
    {LOSS_SMALL_STACK, "the program gave its signals a stack too small to take a sample on",
     "use bprof --record --outside"},
    {LOSS_COUNTING_CALLS, "it went to counting calls, and is no part of your program's own time",
     "set BPROF_CALLS=0, or compile without -pg"},
    {LOSS_TRACKING_HEAP, "it went to tracking the heap, and is no part of your program's own time",
     "give --heap more bytes, or leave it out"},
    {LOSS_THINNED, "--sample-period left it over", "lower --sample-period"},
    {LOSS_KERNEL, "it arose in the kernel, which you may not sample from outside",
     "record as root, or run: sudo sysctl kernel.perf_event_paranoid=1"},
    {LOSS_DROPPED, "the kernel dropped samples that bprof did not read in time",
     "lower --hz, or allow larger buffers with ulimit -l"},
    {LOSS_THROTTLED, "the kernel throttled sampling",
     "lower --hz, or raise kernel.perf_event_max_sample_rate"},
    {LOSS_PART_OF_PERIOD, "threads or the recording ended before the next sample was due",
     "raise --hz"},
    {LOSS_EXITING, "it went to ending threads and processes, after their last possible sample",
     "start fewer of them, or give them less memory to free"},
    {LOSS_SWITCHING, "it went to switching between threads, while the kernel's counters are off",
     "make threads wait for each other less often; --wall shows where they do"},
    {LOSS_COUNTERS_ENDED, "the kernel stops sampling a program that gains privileges",
     "record as the user that it becomes, or run a plain copy of it"},
    {LOSS_CLOCK_HELD_UP, "the clock's interrupt was held up, as by a hypervisor or by the kernel",
     "record on a less busy host, or sample --event=cycles on a real machine"},
};

static Wording wording_of(const char *cause) {
  for (size_t i = 0; i < G_N_ELEMENTS(WORDINGS); i++)
    if (g_str_equal(WORDINGS[i].cause, cause))
      return WORDINGS[i];
  return (Wording){cause, cause, "use a newer bprof, which knows this cause"};
}

static int heavier_loss_first(const void *left, const void *right) {
  const Loss *a = left, *b = right;
  return (a->weight < b->weight) - (a->weight > b->weight);
}

static int heavier_row_first(const void *left, const void *right) {
  const LossRow *a = left, *b = right;
  return (a->weight < b->weight) - (a->weight > b->weight);
}

/* Takes all the losses of the first one's cause out of `losses`, which has the heaviest first. */
static LossRow take_row(GArray *losses) {
  const char *cause = g_array_index(losses, Loss, 0).cause;
  Wording wording = wording_of(cause);
  g_autoptr(GString) description = g_string_new(wording.description);
  double weight = 0;
  unsigned details = 0;
  for (guint i = 0; i < losses->len;) {
    Loss loss = g_array_index(losses, Loss, i);
    if (loss.cause != cause) {
      i++;
      continue;
    }
    g_array_remove_index(losses, i);
    weight += loss.weight;
    if (loss.detail && details++ <= MAX_SHOWN_DETAILS)
      g_string_append_printf(description, "%s%s", details == 1 ? " (" : ", ",
                             details <= MAX_SHOWN_DETAILS ? loss.detail : "...");
  }
  g_string_append(description, details ? ")" : "");
  return (LossRow){cause, intern(description->str), intern(wording.remedy), weight};
}

/* The recorded losses in whole units, cut down to `unsampled` or filled up to it. */
static GArray *balanced_losses(const Metric *metric) {
  double claimed = 0, left = metric->unsampled;
  for (guint i = 0; i < metric->losses->len; i++)
    claimed += g_array_index(metric->losses, Loss, i).weight;
  GArray *losses = g_array_new(FALSE, FALSE, sizeof(Loss));
  for (guint i = 0; i < metric->losses->len; i++) {
    Loss loss = g_array_index(metric->losses, Loss, i);
    loss.weight = floor(loss.weight * MIN(1, metric->unsampled / claimed));
    if (loss.weight > 0)
      g_array_append_val(losses, loss);
    left -= MAX(loss.weight, 0);
  }
  g_array_sort(losses, heavier_loss_first);
  /* What rounding left over is no mystery. */
  if (losses->len > 0 && left <= metric->losses->len)
    g_array_index(losses, Loss, 0).weight += left;
  else if (left > 0)
    g_array_append_vals(losses, &(Loss){.cause = intern(LOSS_UNKNOWN), .weight = left}, 1);
  return losses;
}

/* The outside recorder would be refused too. */
static const char *without_perf(const char *remedy) {
  g_autofree char *whole = g_strconcat(remedy,
                                       " (for --outside, first allow perf_event_open, which was "
                                       "refused: in a seccomp filter, or with "
                                       "sudo sysctl kernel.perf_event_paranoid=2)",
                                       NULL);
  return strstr(remedy, "--outside") ? intern(whole) : remedy;
}

GArray *losses_of(const Profile *profile, const Metric *metric) {
  bool lacks_perf = recording_of(profile).perf_was_refused;
  g_autoptr(GArray) losses = balanced_losses(metric);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(LossRow));
  while (losses->len > 0) {
    LossRow row = take_row(losses);
    if (lacks_perf)
      row.remedy = without_perf(row.remedy);
    g_array_append_val(rows, row);
  }
  g_array_sort(rows, heavier_row_first);
  return rows;
}

static double sampled_weight(const Profile *profile, const Metric *metric) {
  double sum = metric->left_out;
  for (Id id = 0; id < profile->traces->len; id++)
    if (!profile_trace(profile, id)->is_base)
      sum += fabs(metric_value(metric, id).weight);
  return sum;
}

char *loss_alert(const Profile *profile) {
  const Metric *metric = profile_shown_metric(profile);
  /* Only CPU time goes unsampled, and long waits must not make that look small. */
  Id cpu = profile_find_metric(profile, METRIC_CPU);
  if (metric_holds_cpu_time(metric) && cpu != NO_ID)
    metric = profile_metric(profile, cpu);
  if (metric->unsampled <= (metric_is_time(metric) ? ALERT_FLOOR_NS : 0))
    return NULL;
  double share = metric->unsampled / (metric->unsampled + sampled_weight(profile, metric));
  if (share <= ALERT_SHARE)
    return NULL;
  g_autoptr(GArray) rows = losses_of(profile, metric);
  const LossRow *heaviest = &g_array_index(rows, LossRow, 0);
  g_autofree char *all = format_weight(metric, metric->unsampled);
  g_autofree char *most = format_weight(metric, heaviest->weight);
  g_autofree char *part =
      heaviest->weight < 0.9 * metric->unsampled ? g_strdup_printf("for %s of it, ", most) : NULL;
  return g_strdup_printf("%.0f%% of the %s is unsampled (%s): %s%s; %s", 100 * share,
                         metric_holds_cpu_time(metric) ? "CPU time" : metric->name, all,
                         part ? part : "", heaviest->description, heaviest->remedy);
}
