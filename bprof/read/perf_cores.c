#include "read/perf_cores.h"

/* "cycles:P" of "cpu_atom/cycles/P" or of "cpu_core/cycles:P/"; NULL for an event of no such unit.
 */
static const char *event_without_unit(const char *name) {
  g_auto(GStrv) parts = g_strsplit(name, "/", 3);
  if (g_strv_length(parts) != 3)
    return NULL;
  g_autofree char *event =
      g_strconcat(parts[1], *parts[2] && *parts[2] != ':' ? ":" : "", parts[2], NULL);
  return intern(event);
}

static void add_part(Profile *profile, Id sum, Id id) {
  const Metric *part = profile_metric(profile, id);
  for (guint i = 0; metric_has_times(part) && i < part->events->len; i++)
    profile_add_event(profile, sum, &g_array_index(part->events, Event, i));
  for (Id trace = 0; !metric_has_times(part) && trace < part->values->len; trace++)
    profile_add_value(profile, trace, sum, metric_value(part, trace));
  profile_metric(profile, id)->is_part_of_another = true;
  if (profile->metric == id)
    profile->metric = sum;
}

void add_sums_over_cores(Profile *profile) {
  guint count = profile->metrics->len;
  g_autofree const char **events = g_new(const char *, count);
  for (Id id = 0; id < count; id++)
    events[id] = event_without_unit(profile_metric(profile, id)->name);
  for (Id id = 0; id < count; id++) {
    guint kinds = 0;
    for (Id other = 0; events[id] && other < count; other++)
      kinds += events[other] == events[id];
    if (kinds > 1)
      add_part(profile, profile_add_metric(profile, events[id], profile_metric(profile, id)->unit),
               id);
  }
}
