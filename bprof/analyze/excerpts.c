#include "analyze/excerpts.h"

static bool has_function(const Frame *frames, uint32_t count, Id function) {
  for (uint32_t i = 0; i < count; i++)
    if (frames[i].function == function)
      return true;
  return false;
}

static void add_routine(GArray *rows, const Profile *profile, const RoutineCost *cost, Id function,
                        bool is_whole) {
  const Routine *routine = profile_routine(profile, cost->routine);
  for (guint i = 0; i < routine->instructions->len; i++) {
    const ListedInstruction *listed = routine_instruction(routine, i);
    CodeRow row = {routine, routine->module, *listed, routine_frames(routine, listed),
                   cost->instructions[i]};
    if (is_whole || has_function(row.frames, listed->frame_count, function))
      g_array_append_val(rows, row);
  }
}

static void add_unread(GArray *rows, const Location *location, Tally self) {
  CodeRow row = {.module = location->module,
                 .listed = {.instruction.address = location->address,
                            .text = "unknown",
                            .frame_count = location->frame_count},
                 .frames = location->frames,
                 .cost = {self, self}};
  g_array_append_val(rows, row);
}

typedef struct {
  const RoutineCost *cost;
  double weight; /* of the function's samples in it */
  bool is_whole; /* the profile calls its code by another name than the binary does */
} Copy;

static int heavier_copy_first(const void *left, const void *right) {
  const Copy *a = left, *b = right;
  return (a->weight < b->weight) - (a->weight > b->weight);
}

static Tally *self_by_location(const Profile *profile, bool *is_reached) {
  Tally *self = g_new0(Tally, profile->locations->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Tally tally = tally_of_trace(profile, id);
    if (trace->is_base || tally_is_empty(&tally))
      continue;
    tally_add(&self[trace->locations[0]], &tally);
    for (uint32_t i = 0; i < trace->depth; i++)
      is_reached[trace->locations[i]] = true;
  }
  return self;
}

static int lower_address_first(const void *left, const void *right) {
  uint64_t a = ((const CodeRow *)left)->listed.instruction.address;
  uint64_t b = ((const CodeRow *)right)->listed.instruction.address;
  return (a > b) - (a < b);
}

GArray *code_of_function(const Profile *profile, const GArray *costs, Id function) {
  g_autofree bool *is_reached = g_new0(bool, profile->locations->len);
  g_autofree Tally *self = self_by_location(profile, is_reached);
  g_autoptr(GArray) copies = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Copy)), costs->len);
  g_autoptr(GArray) unread = g_array_new(FALSE, FALSE, sizeof(CodeRow));
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    if (!is_reached[id] || !has_function(location->frames, location->frame_count, function))
      continue;
    CodePlace place = code_place_of(profile, id);
    if (place.routine == NO_ID) {
      if (!tally_is_empty(&self[id]))
        add_unread(unread, location, self[id]);
      continue;
    }
    const Routine *routine = profile_routine(profile, place.routine);
    const ListedInstruction *listed = routine_instruction(routine, place.instruction);
    Copy *copy = &g_array_index(copies, Copy, place.routine);
    copy->cost = &g_array_index(costs, RoutineCost, place.routine);
    copy->weight += self[id].weight;
    copy->is_whole |= !has_function(routine_frames(routine, listed), listed->frame_count, function);
  }
  g_array_sort(copies, heavier_copy_first);
  g_array_sort(unread, lower_address_first);
  GArray *rows = g_array_new(FALSE, FALSE, sizeof(CodeRow));
  for (guint i = 0; i < copies->len; i++) {
    const Copy *copy = &g_array_index(copies, Copy, i);
    if (copy->cost)
      add_routine(rows, profile, copy->cost, function, copy->is_whole);
  }
  return g_array_append_vals(rows, unread->data, unread->len);
}
