#include "record/outside/balance.h"

#include "base/notes.h"
#include "bmon_losses.h"

#include <inttypes.h>

/* Fewer truncated stacks than this get only the count that every report shows. */
#define NOTABLE_SHARE 0.01
enum { NOTABLE_COUNT = 10 }; /* any stack that grows meets a few untouched pages */

#define LONGEST_THREAD_EXIT_NS 100e3

/* Takes up to `most` from the weight that is still unexplained. */
static void explain(Metric *metric, double *left, const char *cause, const char *detail,
                    double most) {
  double weight = CLAMP(most, 0, *left);
  metric_explain_loss(metric, &(Loss){cause, detail, weight});
  *left -= weight;
}

/* What processes ran after we last read their clocks. It is counted when they are reaped.
 * The counters miss nothing either, but they also count time that a hypervisor took. */
static double unseen_cpu_ns(const Family *family, double counted_ns, double reaped_ns) {
  const Profile *profile = family->profile;
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *process = profile_process(profile, id);
    counted_ns -= process->cpu_ns;
    reaped_ns -= process->cpu_ns;
  }
  return MAX(MAX(reaped_ns, MIN(counted_ns, family->unseen_ns)), 0);
}

/* Of the CPU time during which no counter ran. What a process lacked while it was seen to live went
 * to switches, but for the ends of its threads. */
static void explain_uncounted(const Family *family, Metric *metric, double *left,
                              double uncounted_ns) {
  double after_life_ns = metric->unsampled - family->missed_alive_ns +
                         LONGEST_THREAD_EXIT_NS * family->ended_task_count;
  for (guint i = 0; i < family->privileged->len; i++) {
    const Loss *loss = &g_array_index(family->privileged, Loss, i);
    explain(metric, left, LOSS_COUNTERS_ENDED, loss->detail, loss->weight);
    uncounted_ns -= loss->weight;
    after_life_ns -= loss->weight;
  }
  double at_ends_ns = family->ended_task_count > 0 ? MAX(MIN(after_life_ns, uncounted_ns), 0) : 0;
  /* The children of a privileged program are out of sight too. */
  explain(metric, left, family->privileged->len > 0 ? LOSS_COUNTERS_ENDED : LOSS_EXITING, NULL,
          at_ends_ns);
  explain(metric, left, LOSS_SWITCHING, NULL, uncounted_ns - at_ends_ns);
}

static void settle_clock(const Family *family, const Receipts *receipts, double counted_ns,
                         double reaped_ns, double lost_samples) {
  const Profile *profile = family->profile;
  Metric *metric = profile_metric(profile, SOURCE_CLOCK);
  metric->period = profile_process(profile, 0)->period_ns;
  metric->unsampled = unseen_cpu_ns(family, counted_ns, reaped_ns);
  /* With one process, there is no doubt whose that time is. */
  if (profile->processes->len == 1) {
    profile_process(profile, 0)->cpu_ns += (uint64_t)metric->unsampled;
    metric->unsampled = 0;
  }
  for (Id id = 0; id < profile->processes->len; id++)
    metric->unsampled += process_unsampled_ns(profile_process(profile, id));

  double left = metric->unsampled, period = family->plan->period_ns;
  double uncounted_ns = receipts->sources[SOURCE_CLOCK].weight + left - counted_ns;
  explain(metric, &left, LOSS_DROPPED, NULL, lost_samples * period);
  explain(metric, &left, LOSS_THROTTLED, NULL, receipts->sources[SOURCE_CLOCK].throttled_ns);
  explain_uncounted(family, metric, &left, uncounted_ns);
  /* Each thread leaves the start of a period unsampled on each CPU that it used. That is half a
   * period for most, which we must assume where kernel time could be the cause as well. */
  if (family->plan->has_kernel) {
    explain(metric, &left, LOSS_PART_OF_PERIOD, NULL, 2 * period * family->task_count);
    explain(metric, &left, LOSS_CLOCK_HELD_UP, NULL, left);
  } else {
    explain(metric, &left, LOSS_PART_OF_PERIOD, NULL, period / 2 * family->ended_task_count);
    explain(metric, &left, LOSS_KERNEL, NULL, left);
  }
}

static void settle_event(const Family *family, const Receipts *receipts, double counted,
                         double all_faults, bool has_lost) {
  Metric *metric = profile_metric(family->profile, SOURCE_EVENT);
  double left = MAX(MAX(counted, all_faults) - receipts->sources[SOURCE_EVENT].weight, 0);
  metric->unsampled = left;
  explain(metric, &left, LOSS_KERNEL, NULL, all_faults - counted);
  /* The kernel steers an event's period, so what a missing sample stood for is unknown. */
  explain(metric, &left, LOSS_DROPPED, NULL, has_lost ? left : 0);
  explain(metric, &left, LOSS_THROTTLED, NULL,
          receipts->sources[SOURCE_EVENT].throttled_ns > 0 ? left : 0);
  explain(metric, &left, LOSS_PART_OF_PERIOD, NULL, left);
}

static void warn_of_missing_samples(const Receipts *receipts, uint64_t lost, uint64_t samples) {
  if (lost > 0)
    note_warning("the kernel dropped %" PRIu64 " of %" PRIu64
                 " records, as bprof did not read them "
                 "in time; lower --hz, or allow larger buffers with ulimit -l",
                 lost, lost + samples);
  double throttled_ns =
      receipts->sources[SOURCE_CLOCK].throttled_ns + receipts->sources[SOURCE_EVENT].throttled_ns;
  if (throttled_ns > 0)
    note_warning("the kernel throttled sampling for %.3f s; lower --hz, or raise "
                 "kernel.perf_event_max_sample_rate",
                 throttled_ns / 1e9);
}

static void warn_of_missing_frames(const Plan *plan, const uint64_t *stacks, uint64_t samples) {
  if (stacks[STACK_AT_GAP] > MAX(NOTABLE_SHARE * samples, NOTABLE_COUNT))
    note_warning("%" PRIu64 " of %" PRIu64 " stacks lack their outer frames, as the kernel's copy "
                 "stopped at an untouched page or at the end of a signal stack; "
                 "--record without --outside reads past those",
                 stacks[STACK_AT_GAP], samples);
  if (stacks[STACK_BELOW_COPY] > MAX(NOTABLE_SHARE * samples, NOTABLE_COUNT))
    note_warning("%" PRIu64 " of %" PRIu64
                 " stacks lack their outer frames, as assembly code keeps "
                 "the way to its caller below the stack pointer, where the kernel copies nothing; "
                 "--record without --outside reads there",
                 stacks[STACK_BELOW_COPY], samples);
  if (stacks[STACK_CUT] > NOTABLE_SHARE * samples)
    note_warning("%" PRIu64 " of %" PRIu64 " stacks were deeper than the %u KB that the kernel "
                 "copied, so their outer frames are missing; %s",
                 stacks[STACK_CUT], samples, (plan->copy_size + 512) / 1024,
                 plan->copy_size < MAX_COPY_SIZE
                     ? "it copies up to 64 KB with a lower --hz or a higher ulimit -l"
                     : "libbmon has no such limit, so use --record without --outside if you can");
}

void settle_balance(const Family *family, const Receipts *receipts, const CounterTotals *counted,
                    Usage usage) {
  double counts[SOURCE_COUNT];
  uint64_t samples = 0, lost = MAX(receipts->lost_records, counted->lost_records);
  for (Source source = 0; source < SOURCE_COUNT; source++) {
    counts[source] = counted->counts[source] - receipts->sources[source].repeated_weight;
    samples += receipts->sources[source].samples;
  }
  /* The sources share the rings, and so their losses. */
  double event_share = (double)receipts->sources[SOURCE_EVENT].samples / MAX(samples, 1);
  settle_clock(family, receipts, counts[SOURCE_CLOCK], usage.reaped_ns, lost * (1 - event_share));
  if (family->plan->event)
    settle_event(family, receipts, counts[SOURCE_EVENT], usage.faults, lost > 0);
  if (family->unlisted_count > 0)
    note_info(
        "%u brief processes have no sample, and are not listed; their time counts as unsampled",
        family->unlisted_count);
  warn_of_missing_samples(receipts, lost, samples);
  warn_of_missing_frames(family->plan, receipts->stacks, samples);
}
