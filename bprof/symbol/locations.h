/* What binding and symbolizing both ask of a profile. */
#ifndef BPROF_SYMBOL_LOCATIONS_H
#define BPROF_SYMBOL_LOCATIONS_H

#include "model/profile.h"

static inline bool location_has_lines(const Location *location) {
  for (uint32_t i = 0; i < location->frame_count; i++)
    if (location->frames[i].file != NO_ID)
      return true;
  return false;
}

/* Setting the frames comes first, as it takes the old location out of the profile's index. */
static inline void location_replace(Profile *profile, Id id, Location replacement) {
  profile_set_frames(profile, id, replacement.frames, replacement.frame_count);
  Location *location = profile_location(profile, id);
  replacement.frames = location->frames;
  *location = replacement;
}

/* For messages. */
static inline const char *profile_label(const Profile *profile) {
  return profile->inputs->len == 1 ? profile->inputs->pdata[0] : "the profile";
}

#endif
