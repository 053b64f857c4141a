#include "analyze/line_key.h"

#include "base/hash.h"

#include <inttypes.h>

static bool is_named_by_offset(const Profile *profile, Id function, Id location) {
  return location != NO_ID && profile_function(profile, function)->is_unnamed &&
         profile_location(profile, location)->address_kind != ADDRESS_NONE;
}

const char *code_name(const Profile *profile, Id function, Id location) {
  const Function *named = profile_function(profile, function);
  if (!is_named_by_offset(profile, function, location))
    return named->name;
  g_autofree char *name =
      g_strdup_printf("%s+0x%" PRIx64, named->module_name ? named->module_name : named->name,
                      profile_location(profile, location)->address);
  return intern(name);
}

LineKey line_key_of(const Profile *profile, Id location, const Frame *frame) {
  if (frame->file != NO_ID && frame->line > 0)
    return (LineKey){frame->file, frame->line, NO_ID, NULL};
  bool has_offset = is_named_by_offset(profile, frame->function, location);
  return (LineKey){frame->file, 0, frame->function,
                   has_offset ? code_name(profile, frame->function, location) : NULL};
}

guint line_key_hash(const void *key) {
  const LineKey *line = key;
  return hash_mix(hash_mix(hash_mix(line->file, (uint64_t)line->line << 32), line->function),
                  (uintptr_t)line->name);
}

gboolean line_key_equal(const void *left, const void *right) {
  const LineKey *a = left, *b = right;
  return a->file == b->file && a->line == b->line && a->function == b->function &&
         a->name == b->name;
}
