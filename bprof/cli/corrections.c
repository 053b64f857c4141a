#include "cli/corrections.h"

#include "base/notes.h"

static bool has_clock_samples(const Profile *profile) {
  for (Id id = 0; id < profile->traces->len; id++)
    if (profile_trace(profile, id)->is_past_stall)
      return true;
  return false;
}

/* `other` is the input that lacks the correction, or NULL for --as-sampled. */
static void bar_stalls(Profile *profile, const Profile *other) {
  if (!profile_allows(profile, CORRECTION_STALLS))
    return;
  profile->corrections_barred |= CORRECTION_STALLS;
  if (profile->corrections_made & CORRECTION_STALLS)
    note_warning("%s was exported with its samples on the lines that stalled, and %s; export it "
                 "again from its bmon.out with --as-sampled",
                 profile_name(profile),
                 other ? "the other side was not, so time seems to move between neighbouring lines"
                       : "they cannot be moved back");
  else if (other && has_clock_samples(profile))
    note_info("%s has its lines as sampled, so both sides are shown that way: a slow "
              "instruction's time may be on the line after it",
              profile_name(other));
}

void agree_on_corrections(Profile *profile, Profile *base, bool is_as_sampled) {
  if (is_as_sampled)
    bar_stalls(profile, NULL);
  if (!base)
    return;
  if (is_as_sampled)
    bar_stalls(base, NULL);
  if (!profile_allows(base, CORRECTION_STALLS))
    bar_stalls(profile, base);
  if (!profile_allows(profile, CORRECTION_STALLS))
    bar_stalls(base, profile);
  base->corrections_barred = profile->corrections_barred |= base->corrections_barred;
}
