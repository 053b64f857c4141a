#include "transform/canonical.h"

#include "model/rewrite.h"

typedef struct {
  Id key; /* the function or location that is compared */
  Id location;
  uint32_t frame;
  guint earlier; /* the position, plus one, of the last step with this key; or 0 */
} Step;

typedef struct {
  Profile *profile;
  FoldUnit unit;
  GArray *steps;  /* from the root */
  guint *latest;  /* by key, like Step.earlier */
  GArray *folded; /* the resulting locations */
} Folder;

static void shorten(Folder *folder, guint length) {
  for (guint i = folder->steps->len; i-- > length;) {
    const Step *step = &g_array_index(folder->steps, Step, i);
    folder->latest[step->key] = step->earlier;
  }
  g_array_set_size(folder->steps, length);
}

static bool ends_twice_with(const Step *end, guint run) {
  for (const Step *step = end - run; step < end; step++)
    if (step->key != (step - run)->key)
      return false;
  return true;
}

/* Returns whether the new step completed a repeat. A first copy must end with the same key. */
static bool append(Folder *folder, Step step) {
  step.earlier = folder->latest[step.key];
  guint length = folder->latest[step.key] = g_array_append_val(folder->steps, step)->len;
  Step *steps = &g_array_index(folder->steps, Step, 0);
  for (guint end = step.earlier; end && 2 * end >= length; end = steps[end - 1].earlier) {
    guint run = length - end;
    if (!ends_twice_with(steps + length, run))
      continue;
    for (guint i = end - run; i < end; i++) {
      steps[i].location = steps[i + run].location;
      steps[i].frame = steps[i + run].frame;
    }
    shorten(folder, end);
    return true;
  }
  return false;
}

/* A fold can cut through a chain of inlined frames; what is left of it is a new location. */
static void collect_locations(Folder *folder) {
  const Step *steps = &g_array_index(folder->steps, Step, 0);
  g_array_set_size(folder->folded, 0);
  for (guint end = folder->steps->len; end > 0;) {
    const Step *inner = &steps[--end];
    Id id = inner->location;
    Location part = *profile_location(folder->profile, id);
    uint32_t count = 1;
    while (end > 0 && steps[end - 1].location == id && steps[end - 1].frame == inner->frame + count)
      end--, count++;
    if (folder->unit == FOLD_FUNCTIONS && count < part.frame_count) {
      part.frames += inner->frame;
      part.frame_count = count;
      id = profile_add_location(folder->profile, &part);
    }
    g_array_append_val(folder->folded, id);
  }
}

static bool fold_sample(Trace *trace, G_GNUC_UNUSED Value *values, void *data) {
  Folder *folder = data;
  bool changed = false;
  shorten(folder, 0);
  for (uint32_t i = trace->depth; i-- > 0;) {
    Id id = trace->locations[i];
    const Location *location = profile_location(folder->profile, id);
    if (folder->unit == FOLD_LOCATIONS)
      changed |= append(folder, (Step){id, id, 0, 0});
    else
      for (uint32_t frame = location->frame_count; frame-- > 0;)
        changed |= append(folder, (Step){location->frames[frame].function, id, frame, 0});
  }
  if (changed) {
    collect_locations(folder);
    trace->locations = &g_array_index(folder->folded, Id, 0);
    trace->depth = folder->folded->len;
  }
  return true;
}

void make_stacks_canonical(Profile *profile, FoldUnit unit) {
  g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(Step));
  g_autoptr(GArray) folded = g_array_new(FALSE, FALSE, sizeof(Id));
  g_autofree guint *latest =
      g_new0(guint, unit == FOLD_FUNCTIONS ? profile->functions->len : profile->locations->len);
  profile_rewrite_traces(profile, fold_sample, &(Folder){profile, unit, steps, latest, folded});
}
