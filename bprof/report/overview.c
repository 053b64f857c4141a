#include "report/overview.h"

#include "analyze/recording.h"
#include "analyze/units.h"
#include "analyze/unmoved.h"
#include "base/text.h"
#include "report/cells.h"

#include <math.h>

char *describe_metric(const Metric *metric) {
  if (g_str_equal(metric->name, METRIC_CPU) && metric_is_time(metric))
    return g_strdup("CPU time");
  if (g_str_equal(metric->name, METRIC_WALL) && metric_is_time(metric))
    return g_strdup("wall time");
  return g_strdup_printf("%s (%s)", metric->name, metric_is_time(metric) ? "time" : metric->unit);
}

static void print_change(const Totals *totals, const char *what, const Screen *screen, FILE *out) {
  const Metric *metric = profile_shown_metric(totals->profile);
  const Tally *total = &totals->total;
  g_autofree char *before = format_weight(metric, total->base_weight);
  g_autofree char *after = format_weight(metric, total->base_weight + total->weight);
  g_autofree char *change = weight_text(totals, total->weight);
  g_autofree char *share = share_text(totals, total->weight);
  const char *verdict = is_exact(&totals->noise) && totals->noise.spread == 0 ? ", exactly"
                        : isnan(change_error(totals, total))                  ? ""
                        : change_is_significant(totals, total) ? ", beyond sampling error"
                                                               : ", within sampling error";
  print_prose(screen, out, "Total %s: %s in the base, %s now: %s (%s)%s.", what, before, after,
              change, share, verdict);
}

static void print_kinds_of_waiting(const Totals *totals, const Screen *screen, FILE *out) {
  Split all = split_of_profile(totals->profile);
  g_autofree char *blocked = weight_text(totals, all.blocked);
  g_autofree char *runnable = weight_text(totals, all.runnable);
  print_prose(screen, out,
              "Of the waiting, %s was blocked on an event, and %s runnable with no CPU.", blocked,
              runnable);
  g_autofree char *unexplained = weight_text(totals, all.unexplained);
  if (all.unexplained != 0)
    print_prose(
        screen, out,
        "A further %s is of neither kind: very brief waits, or time that a hypervisor took.",
        unexplained);
  g_autofree char *shortage = cpu_shortage_note(totals->profile);
  if (shortage)
    print_prose(screen, out, "%s More threads will not help; less work, or more free CPUs, will.",
                shortage);
}

static void print_stretch(const Profile *profile, const Screen *screen, FILE *out) {
  g_autofree char *from = format_time(profile->span.from_ns);
  g_autofree char *to = format_time(profile->span.to_ns);
  g_autofree char *length = format_time(profile->run_length_ns);
  if (profile_is_cut(profile))
    print_prose(screen, out, "This is the stretch from %s to %s of a run of %s.", from, to, length);
}

static void print_waiting(const Totals *totals, const Screen *screen, FILE *out) {
  Profile running;
  if (!running_part_of(totals->profile, &running))
    return;
  double cpu = 0;
  for (Id id = 0; id < running.traces->len; id++)
    cpu += tally_of_trace(&running, id).weight;
  double waiting = totals->total.weight - cpu;
  g_autofree char *cpu_text = weight_text(totals, cpu);
  g_autofree char *cpu_share = share_text(totals, cpu);
  g_autofree char *waiting_text = weight_text(totals, waiting);
  g_autofree char *waiting_share = share_text(totals, waiting);
  print_prose(screen, out, "Over all threads: %s running (%s), %s waiting (%s).", cpu_text,
              cpu_share, waiting_text, waiting_share);
  if (waiting_is_split(totals->profile))
    print_kinds_of_waiting(totals, screen, out);
}

char *describe_total(const Totals *totals) {
  char *total = weight_text(totals, totals->total.weight);
  if (!totals->noise.heap_period || totals->profile->has_base)
    return total;
  g_autofree char *estimate = total;
  if (is_exact(&totals->noise))
    return g_strconcat(estimate, ", exactly", NULL);
  Interval range = heap_interval(&totals->noise, &totals->total);
  g_autofree char *low = weight_text(totals, floor(range.low)),
                  *high = weight_text(totals, ceil(range.high));
  return g_strdup_printf("%s (%s to %s%s)", estimate, low, high,
                         totals->noise.peak_bias > 0 ? ", as a sampled peak reads high" : "");
}

static void print_runs(const Totals *totals, const Screen *screen, FILE *out) {
  const Noise *noise = &totals->noise;
  if (totals->profile->is_repeated && !totals->profile->has_base && noise->freedom > 0)
    print_prose(screen, out, "That is the sum of %u runs, whose standard deviation is %.1f%%.",
                noise->runs, 100 * noise->spread);
}

static void print_kept_share(const Totals *totals, const Screen *screen, FILE *out) {
  const Metric *metric = profile_shown_metric(totals->profile);
  double whole = totals->total.weight + metric->left_out;
  g_autofree char *all = format_weight(metric, whole);
  if (metric->left_out > 0 && !totals->profile->has_base)
    print_prose(screen, out,
                "That is %.1f%% of the whole profile's %s; the shares below are of this part.",
                100 * totals->total.weight / whole, all);
}

static void print_sum(const Totals *totals, const char *what, const Screen *screen, FILE *out) {
  g_autofree char *total = describe_total(totals);
  g_autoptr(GString) detail = g_string_new(NULL);
  double samples = totals->total.samples;
  if (samples > 0 && !is_exact(&totals->noise))
    g_string_printf(detail, " in %.0f sample%s", samples, plural(samples));
  Recording recording = recording_of(totals->profile);
  if (samples > 0 && recording.achieved_hz > 0 &&
      metric_holds_cpu_time(profile_shown_metric(totals->profile)))
    g_string_append_printf(detail, " (%.0f Hz achieved, %.0f Hz asked)", recording.achieved_hz,
                           recording.asked_hz);
  print_prose(screen, out, "Total %s: %s%s.", what, total, detail->str);
}

void print_total(const Totals *totals, const Screen *screen, FILE *out) {
  g_autofree char *what = describe_metric(profile_shown_metric(totals->profile));
  if (totals->profile->has_base)
    print_change(totals, what, screen, out);
  else
    print_sum(totals, what, screen, out);
  print_runs(totals, screen, out);
  print_stretch(totals->profile, screen, out);
  print_kept_share(totals, screen, out);
  print_waiting(totals, screen, out);
}

static void print_recording_losses(const Profile *profile, const Screen *screen, FILE *out) {
  Recording recording = recording_of(profile);
  g_autofree char *paused = format_time(recording.paused_ns);
  g_autofree char *overflow = format_time(recording.overflow_ns);
  if (recording.paused_ns > 0)
    print_prose(screen, out, "Sampling was paused for %s of CPU time.", paused);
  if (recording.overflow_ns > 0)
    print_prose(screen, out, "%s is under [profile full]: no room was left for new stacks.",
                overflow);
  if (recording.perf_was_refused)
    print_prose(screen, out,
                "The kernel refused perf_event_open, so samples came at its tick rate only; the "
                "totals hold, but code that runs in step with the tick would be split unreliably.");
}

void print_losses(const Totals *totals, const Screen *screen, FILE *out) {
  const Profile *profile = totals->profile;
  const Metric *metric = profile_shown_metric(profile);
  g_autofree char *unsampled = format_weight(metric, metric->unsampled);
  bool is_event = !metric_is_time(metric) && recording_of(profile).has_copied_stacks;
  if (metric->unsampled > 0)
    print_prose(screen, out, "Not sampled: a further %s%s%s%s, which is on no line.", unsampled,
                is_event ? " " : "", is_event ? metric->name : "",
                profile_is_cut(profile) ? " of the whole run" : "");
  if (totals->truncated.samples > 0)
    print_prose(screen, out,
                "Truncated stacks: %.0f sample%s, deeper than %sBPROF_DEPTH or in code without "
                "unwind data. The outer callers miss that %s.",
                ceil(totals->truncated.samples), plural(ceil(totals->truncated.samples)),
                recording_of(profile).has_copied_stacks ? "the kernel's copy or " : "",
                metric_is_time(metric) ? "time" : "cost");
  if (!totals->noise.heap_period)
    print_recording_losses(profile, screen, out);
  g_autofree char *unmoved = unmoved_samples_note(totals);
  if (unmoved)
    print_prose(screen, out, "%s", unmoved);
  if (totals->inclusive_is_estimate)
    print_prose(screen, out,
                "This profile has no stacks. A function's inclusive time is an estimate from call "
                "counts, and a line's leaves out its calls.");
  else if (!profile->has_stacks)
    print_prose(screen, out, "This profile has no stacks, so inclusive time leaves out calls.");
}
