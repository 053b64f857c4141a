#include "analyze/parts.h"

static int compare_parts(const void *left, const void *right) {
  return tally_compare(&((const Part *)left)->cost, &((const Part *)right)->cost);
}

static GArray *parts_by(const Profile *profile, guint count,
                        Id (*part_of)(const Profile *, const Trace *)) {
  GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
  for (Id id = 0; id < count; id++)
    g_array_append_vals(parts, &(Part){.id = id}, 1);
  for (Id id = 0; id < profile->traces->len; id++) {
    Id part = part_of(profile, profile_trace(profile, id));
    Tally tally = tally_of_trace(profile, id);
    if (part != NO_ID)
      tally_add(&g_array_index(parts, Part, part).cost, &tally);
  }
  g_array_sort(parts, compare_parts);
  return parts;
}

static Id thread_of(G_GNUC_UNUSED const Profile *profile, const Trace *trace) {
  return trace->thread;
}

static Id module_of(const Profile *profile, const Trace *trace) {
  return profile_location(profile, trace->locations[0])->module;
}

GArray *parts_by_thread(const Profile *profile) {
  return parts_by(profile, profile->threads->len, thread_of);
}

GArray *parts_by_module(const Profile *profile) {
  return parts_by(profile, profile->modules->len, module_of);
}
