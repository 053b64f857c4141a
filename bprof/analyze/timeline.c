#include "analyze/timeline.h"

#include "analyze/waiting.h"
#include "model/events.h"

#include <math.h>

Bins bins_for(const Profile *profile, guint most) {
  static const double STEPS[] = {1, 1.5, 2, 2.5, 3, 4, 5, 6, 8};
  double length = profile->span.to_ns - profile->span.from_ns;
  const Metric *metric = profile_shown_metric(profile);
  /* Bins narrower than a period would show the sampling, and not the program. */
  double least = MAX(length / most, metric_is_time(metric) ? MIN(metric->period, length) : 0);
  for (double power = 10;; power *= 10)
    for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
      double width = MIN(STEPS[i] * power, 0x1p62);
      if (width >= MIN(least, 0x1p62))
        return (Bins){(int64_t)width, MAX((guint)ceil(length / width), 1)};
    }
}

static guint bin_at(const Profile *profile, Bins bins, int64_t time_ns) {
  return CLAMP((time_ns - profile->span.from_ns) / bins.bin_ns, 0, (int64_t)bins.count - 1);
}

/* The bins at the two ends reach outwards, so that they all add up to the event. */
static void spread(const Profile *profile, Bins bins, const Event *event, double *weights) {
  guint first = bin_at(profile, bins, event->from_ns), last = bin_at(profile, bins, event->to_ns);
  for (guint bin = first; bin <= last; bin++) {
    int64_t from_ns = profile->span.from_ns + bin * bins.bin_ns;
    Stretch stretch = {bin == first ? INT64_MIN : from_ns,
                       bin == last ? INT64_MAX : from_ns + bins.bin_ns};
    weights[bin] += event_part_in(event, stretch).weight;
  }
}

double *weights_over_time(const Profile *profile, Bins bins, const Id *lane_of_trace, guint lanes) {
  double *weights = g_new0(double, (gsize)lanes *bins.count);
  const GArray *events = profile_shown_metric(profile)->events;
  for (guint i = 0; i < events->len; i++) {
    const Event *event = &g_array_index(events, Event, i);
    Id lane = lane_of_trace[event->trace];
    if (lane != NO_ID)
      spread(profile, bins, event, &weights[(gsize)lane * bins.count]);
  }
  return weights;
}

double *lines_over_time(const Totals *totals, Bins bins, const GPtrArray *rows, guint count,
                        Measure measure) {
  const Profile *profile = totals->profile;
  g_autofree Id *lane_of_row = g_new0(Id, totals->lines->len); /* plus one */
  for (guint i = 0; i < count; i++)
    lane_of_row[line_row_id(totals, rows->pdata[i])] = i + 1;
  g_autofree Id *lane_of_trace = g_new(Id, profile->traces->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    Id row = line_row_of_trace(totals, id, measure);
    lane_of_trace[id] = row == NO_ID ? NO_ID : lane_of_row[row] - 1;
  }
  return weights_over_time(profile, bins, lane_of_trace, count);
}

static Phase phase_of(Activity activity) {
  if (activity == ACTIVITY_RUNNABLE)
    return PHASE_RUNNABLE;
  return activity_is_waiting(activity) ? PHASE_BLOCKED : PHASE_RUNNING;
}

double *threads_over_time(const Profile *profile, Bins bins, const GArray *threads, guint count) {
  /* Both the threads' ids and the lanes are plus one here, so that NO_ID comes first. */
  g_autofree Id *lane_of_thread = g_new0(Id, profile->threads->len + 1);
  for (guint i = 0; i < count; i++)
    lane_of_thread[(Id)(g_array_index(threads, ThreadTime, i).thread + 1)] = i + 1;
  g_autofree Id *lane_of_trace = g_new(Id, profile->traces->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Id lane = lane_of_thread[(Id)(trace->thread + 1)];
    lane_of_trace[id] = lane ? (lane - 1) * PHASE_COUNT + phase_of(trace->activity) : NO_ID;
  }
  return weights_over_time(profile, bins, lane_of_trace, count * PHASE_COUNT);
}
