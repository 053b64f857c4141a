#include "analyze/unmoved.h"

#include <math.h>

static bool is_in_aarch64_code(const Profile *profile, const Trace *trace) {
  Id module = profile_location(profile, trace->locations[0])->module;
  return module != NO_ID && profile_module(profile, module)->is_aarch64;
}

char *unmoved_samples_note(const Totals *totals) {
  static const double WORTH_SAYING = 0.05;
  const Profile *profile = totals->profile;
  double doubtful = 0;
  for (Id id = 0; profile_allows(profile, CORRECTION_STALLS) && id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    double weight = fabs(tally_of_trace(profile, id).weight);
    if (!trace->is_past_stall || weight == 0)
      continue;
    if (is_in_aarch64_code(profile, trace))
      return g_strdup("On aarch64, addresses stay as sampled: a slow instruction's time may be on "
                      "the line after it.");
    if (trace->may_be_fault && trace->work != WORK_UNKNOWN && !trace->is_base)
      doubtful += weight;
  }
  if (doubtful == 0 || doubtful < WORTH_SAYING * totals->scale)
    return NULL;
  return g_strdup_printf("%.0f%% stays as sampled, and may belong to the line before: the "
                         "recording does not say whether that time went to page faults.",
                         100 * doubtful / totals->scale);
}
