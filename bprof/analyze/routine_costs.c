#include "analyze/routine_costs.h"

CodePlace code_place_of(const Profile *profile, Id id) {
  const Location *location = profile_location(profile, id);
  Id routine = location->address_kind == ADDRESS_ELF
                   ? profile_find_routine(profile, location->module, location->address)
                   : NO_ID;
  if (routine == NO_ID)
    return (CodePlace){NO_ID, NO_ID};
  return (CodePlace){
      routine, routine_find_instruction(profile_routine(profile, routine), location->address)};
}

static void clear_routine_cost(void *entry) {
  g_free(((RoutineCost *)entry)->instructions);
}

/* `counted` is the set of costs that have this trace already, so that recursion counts once. */
static void charge(CodeCost *cost, const Tally *tally, bool is_leaf, GHashTable *counted) {
  if (is_leaf)
    tally_add(&cost->self, tally);
  if (g_hash_table_add(counted, cost))
    tally_add(&cost->inclusive, tally);
}

GArray *routine_costs_new(const Profile *profile) {
  GArray *costs = g_array_new(FALSE, FALSE, sizeof(RoutineCost));
  g_array_set_clear_func(costs, clear_routine_cost);
  for (Id id = 0; id < profile->routines->len; id++) {
    guint count = profile_routine(profile, id)->instructions->len;
    RoutineCost cost = {.routine = id, .instructions = g_new0(CodeCost, count)};
    g_array_append_val(costs, cost);
  }
  g_autofree CodePlace *places = g_new0(CodePlace, profile->locations->len);
  for (Id id = 0; id < profile->locations->len; id++)
    places[id] = code_place_of(profile, id);
  g_autoptr(GHashTable) counted = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Tally tally = tally_of_trace(profile, id);
    g_hash_table_remove_all(counted);
    for (uint32_t i = 0; !trace->is_base && i < trace->depth; i++) {
      CodePlace place = places[trace->locations[i]];
      if (place.routine == NO_ID)
        continue;
      RoutineCost *cost = &g_array_index(costs, RoutineCost, place.routine);
      charge(&cost->total, &tally, i == 0, counted);
      charge(&cost->instructions[place.instruction], &tally, i == 0, counted);
    }
  }
  return costs;
}
