#include "record/inside/unrecorded.h"

#include "bmon_losses.h"
#include "record/inside/lookout.h"

/* A program that a look has caught stands for about one interval of its like that none did. */
#define MOST_UNSEEN_INTERVALS 2

/* Hands out the unrecorded time, to the best attested causes first. */
typedef struct {
  Profile *run;
  double left_ns;
  Loss heaviest;
} Allotment;

static void allot(Allotment *allotment, const char *cause, const char *detail, double weight_ns) {
  Loss loss = {cause, detail, MIN(weight_ns, allotment->left_ns)};
  profile_explain_cpu_loss(allotment->run, &loss);
  allotment->left_ns -= loss.weight;
  if (loss.weight > allotment->heaviest.weight)
    allotment->heaviest = loss;
}

static double recorded_time(const Profile *run) {
  double sum = 0;
  for (Id id = 0; id < run->processes->len; id++) {
    const Process *process = profile_process(run, id);
    sum += (double)MAX(process->cpu_ns, process->sampled_ns) + process->paused_ns;
  }
  return sum;
}

/* Of processes that the roll knows, and whose samples were removed or are unreadable. */
static double time_in_lost_files(const Profile *run, const GArray *entries) {
  g_autoptr(GHashTable) starts = g_hash_table_new(g_int64_hash, g_int64_equal);
  for (Id id = 0; id < run->processes->len; id++)
    g_hash_table_add(starts, &profile_process(run, id)->start_ns);
  double sum = 0;
  for (guint i = 0; i < entries->len; i++) {
    const BmonProcess *entry = &g_array_index(entries, BmonProcess, i);
    if (!g_hash_table_contains(starts, &entry->start_ns))
      sum += entry->cpu_ns;
  }
  return sum;
}

/* A process's clock runs on through exec. What it shows as libbmon starts, beyond the end of the
 * entry before, went to loading, or to a program without libbmon. Returns those gaps in
 * microseconds, by process id. */
static GHashTable *find_gaps(const GArray *entries) {
  GHashTable *gaps = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < entries->len; i++) {
    const BmonProcess *entry = &g_array_index(entries, BmonProcess, i);
    void *pid = GUINT_TO_POINTER(entry->pid);
    int32_t gap_us = entry->cpu_before_us - GPOINTER_TO_UINT(g_hash_table_lookup(ends, pid));
    /* A clock that went back belongs to a new process with the same id. */
    size_t sum_us = GPOINTER_TO_SIZE(g_hash_table_lookup(gaps, pid)) +
                    (gap_us < 0 ? entry->cpu_before_us : (uint32_t)gap_us);
    g_hash_table_insert(gaps, pid, GSIZE_TO_POINTER(sum_us));
    bool is_over = entry->flags & BMON_PROCESS_EXITED;
    g_hash_table_insert(ends, pid, GUINT_TO_POINTER(is_over ? 0 : entry_clock_us(entry)));
  }
  return gaps;
}

static double gap_ns(GHashTable *gaps, pid_t pid) {
  return 1000.0 * GPOINTER_TO_SIZE(g_hash_table_lookup(gaps, GINT_TO_POINTER(pid)));
}

/* Where a look found no obstacle and libbmon then started, the program was merely being loaded. */
static GArray *without_loading(const GArray *sighted, GHashTable *gaps) {
  GArray *unentered = g_array_new(FALSE, FALSE, sizeof(Unentered));
  for (guint i = 0; i < sighted->len; i++) {
    const Unentered *one = &g_array_index(sighted, Unentered, i);
    if (!g_str_equal(one->cause, LOSS_NOT_ENTERED) || gap_ns(gaps, one->pid) < one->cpu_ns)
      g_array_append_vals(unentered, one, 1);
  }
  return unentered;
}

static double loading_time(GHashTable *gaps, const GArray *unentered) {
  for (guint i = 0; i < unentered->len; i++) {
    const Unentered *one = &g_array_index(unentered, Unentered, i);
    size_t rest_us = MAX(gap_ns(gaps, one->pid) - one->cpu_ns, 0) / 1000;
    g_hash_table_insert(gaps, GINT_TO_POINTER(one->pid), GSIZE_TO_POINTER(rest_us));
  }
  double sum = 0;
  void *gap_us;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, gaps); g_hash_table_iter_next(&iterator, NULL, &gap_us);)
    sum += 1000.0 * GPOINTER_TO_SIZE(gap_us);
  return sum;
}

Loss explain_unrecorded_time(Profile *run, const RunEvidence *evidence) {
  g_autoptr(GHashTable) gaps = find_gaps(evidence->entries);
  g_autoptr(GArray) unentered = without_loading(evidence->unentered, gaps);
  double lost_ns = time_in_lost_files(run, evidence->entries), seen_ns = 0, unseen_ns = 0;
  for (guint i = 0; i < unentered->len; i++) {
    seen_ns += g_array_index(unentered, Unentered, i).cpu_ns;
    unseen_ns += g_array_index(unentered, Unentered, i).unseen_ns;
  }
  double total_ns = MAX(evidence->kernel_ns - recorded_time(run), lost_ns + seen_ns);
  for (Id id = 0; id < run->metrics->len; id++)
    if (metric_holds_cpu_time(profile_metric(run, id)))
      profile_metric(run, id)->unsampled += total_ns;

  Allotment allotment = {.run = run, .left_ns = total_ns - seen_ns};
  allot(&allotment, LOSS_FILE_LOST, NULL, lost_ns);
  allot(&allotment, LOSS_LOADING, NULL, loading_time(gaps, unentered));
  double intervals = unseen_ns > 0 ? MIN(allotment.left_ns / unseen_ns, MOST_UNSEEN_INTERVALS) : 0;
  allotment.left_ns += seen_ns;
  for (guint i = 0; i < unentered->len; i++) {
    const Unentered *one = &g_array_index(unentered, Unentered, i);
    allot(&allotment, one->cause, one->name, one->cpu_ns + intervals * one->unseen_ns);
  }
  allot(&allotment, LOSS_OUTSIDE_LIFE, NULL, allotment.left_ns);
  return (Loss){allotment.heaviest.cause, allotment.heaviest.detail, total_ns};
}
