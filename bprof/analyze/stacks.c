#include "analyze/stacks.h"

#include "analyze/totals.h"
#include "base/hash.h"
#include "base/notes.h"

typedef struct {
  const Profile *profile;
  FrameNaming naming;
  GPtrArray *names, *other_names;
} Namer;

/* Holds no names, as a million stacks' names would double our memory. */
typedef struct {
  Namer *namer;
  Id trace;
  guint hash;
} StackKey;

static const char *frame_name(const Profile *profile, const Frame *frame, Id location,
                              FrameNaming naming) {
  if (naming != FRAMES_BY_LINE || frame->file == NO_ID || !frame->line ||
      !g_path_is_absolute(profile_file(profile, frame->file)->path))
    return code_name(profile, frame->function, location);
  g_autofree char *place =
      g_strdup_printf("%s:%u", profile_file(profile, frame->file)->path, frame->line);
  return intern(place);
}

void stack_names(const Profile *profile, Id id, FrameNaming naming, GPtrArray *names) {
  const Trace *trace = profile_trace(profile, id);
  g_ptr_array_set_size(names, 0);
  for (uint32_t i = 0; i < trace->depth; i++) {
    const Location *location = profile_location(profile, trace->locations[i]);
    Id place = naming == NAMELESS_BY_OFFSET ? trace->locations[i] : NO_ID;
    for (uint32_t f = 0; f < location->frame_count; f++)
      g_ptr_array_add(names, (void *)frame_name(profile, &location->frames[f], place, naming));
  }
}

static guint stack_key_hash(const void *key) {
  return ((const StackKey *)key)->hash;
}

static gboolean stack_key_equal(const void *left, const void *right) {
  const StackKey *a = left, *b = right;
  const Namer *namer = a->namer;
  stack_names(namer->profile, a->trace, namer->naming, namer->names);
  stack_names(namer->profile, b->trace, namer->naming, namer->other_names);
  return namer->names->len == namer->other_names->len &&
         !memcmp(namer->names->pdata, namer->other_names->pdata,
                 namer->names->len * sizeof(void *));
}

static StackKey stack_key(Namer *namer, Id trace) {
  stack_names(namer->profile, trace, namer->naming, namer->names);
  uint64_t hash = 0;
  for (guint i = 0; i < namer->names->len; i++)
    hash = hash_mix(hash, (uintptr_t)namer->names->pdata[i]);
  return (StackKey){namer, trace, hash};
}

static int compare_stacks(const void *left, const void *right) {
  return tally_compare(&((const Stack *)left)->cost, &((const Stack *)right)->cost);
}

GArray *stacks_new(const Profile *profile, FrameNaming naming) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  g_autoptr(GPtrArray) other_names = g_ptr_array_new();
  Namer namer = {profile, naming, names, other_names};
  g_autofree StackKey *keys = g_new(StackKey, profile->traces->len);
  g_autoptr(GHashTable) index = g_hash_table_new(stack_key_hash, stack_key_equal);
  GArray *stacks = g_array_new(FALSE, FALSE, sizeof(Stack));
  for (Id id = 0; id < profile->traces->len; id++) {
    if (id % 4096 == 0)
      note_progress("grouping stacks", id, profile->traces->len);
    Tally tally = tally_of_trace(profile, id);
    if (tally_is_empty(&tally))
      continue;
    keys[id] = stack_key(&namer, id);
    guint number = GPOINTER_TO_UINT(g_hash_table_lookup(index, &keys[id]));
    if (!number) {
      number = g_array_append_vals(stacks, &(Stack){.trace = id}, 1)->len;
      g_hash_table_insert(index, &keys[id], GUINT_TO_POINTER(number));
    }
    Stack *stack = &g_array_index(stacks, Stack, number - 1);
    Tally heaviest = tally_of_trace(profile, stack->trace);
    if (tally_compare(&tally, &heaviest) < 0)
      stack->trace = id;
    tally_add(&stack->cost, &tally);
    stack->is_truncated |= profile_trace(profile, id)->is_truncated;
  }
  g_array_sort(stacks, compare_stacks);
  return stacks;
}

static guint locations_hash(const void *key) {
  const Trace *trace = key;
  uint64_t hash = 0;
  for (uint32_t i = 0; i < trace->depth; i++)
    hash = hash_mix(hash, trace->locations[i]);
  return hash;
}

static gboolean locations_equal(const void *left, const void *right) {
  const Trace *a = left, *b = right;
  return a->depth == b->depth && memcmp(a->locations, b->locations, a->depth * sizeof(Id)) == 0;
}

size_t count_distinct_stacks(const Profile *profile) {
  g_autoptr(GHashTable) distinct = g_hash_table_new(locations_hash, locations_equal);
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    if (!tally_is_empty(&tally))
      g_hash_table_add(distinct, profile_trace(profile, id));
  }
  return g_hash_table_size(distinct);
}
