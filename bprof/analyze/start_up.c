#include "analyze/start_up.h"

#include <math.h>

/* So few lines of the user's that carry everything still show the way in. */
enum { SHORT_WAY_IN = 3 };

static const double NEARLY_ALL = 0.98, NEXT_TO_NONE = 0.01;

/* By function: whether it only ever leads to the user's code, and is never called from that. */
static bool *find_launchers(const Profile *profile) {
  bool *is_outside = g_new0(bool, profile->functions->len);
  g_autofree bool *is_inside = g_new0(bool, profile->functions->len);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (Id id = 0; id < profile->traces->len; id++) {
    profile_trace_frames(profile, profile_trace(profile, id), frames);
    guint inside = frames->len;
    while (inside > 0 && !frame_is_yours(profile, &g_array_index(frames, Frame, inside - 1)))
      inside--;
    for (guint i = 0; inside > 0 && i < frames->len; i++)
      (i < inside ? is_inside : is_outside)[g_array_index(frames, Frame, i).function] = true;
  }
  for (Id id = 0; id < profile->functions->len; id++)
    is_outside[id] &= !is_inside[id];
  return is_outside;
}

static bool is_idle(const Totals *totals, const Row *row) {
  return fabs(row->cost[MEASURE_SELF].weight) + fabs(row->cost[MEASURE_OWN].weight) <
         NEXT_TO_NONE * totals->scale;
}

static bool carries_all(const Totals *totals, const Row *row) {
  return !totals->profile->has_base && is_idle(totals, row) &&
         row->cost[MEASURE_INCLUSIVE].weight > NEARLY_ALL * totals->scale;
}

guint drop_start_up_lines(const Totals *totals, GPtrArray *ranked) {
  g_autofree bool *is_launcher = find_launchers(totals->profile);
  guint carriers = 0, kept = 0, count = ranked->len;
  for (guint i = 0; i < count; i++)
    carriers += carries_all(totals, ranked->pdata[i]) &&
                !is_launcher[((const Row *)ranked->pdata[i])->function];
  for (guint i = 0; i < count; i++) {
    Row *row = ranked->pdata[i];
    if (!(is_launcher[row->function] && is_idle(totals, row)) &&
        !(carriers > SHORT_WAY_IN && carries_all(totals, row)))
      ranked->pdata[kept++] = row;
  }
  g_ptr_array_set_size(ranked, (gint)kept);
  return count - kept;
}
