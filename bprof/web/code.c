#include "web/code.h"

#include "analyze/routine_costs.h"
#include "analyze/why.h"
#include "web/printable.h"

#include <inttypes.h>

static const Routine *routine_at(const Catalog *catalog, guint number) {
  return profile_routine(catalog->profile, id_at(&catalog->routines, number));
}

static json_t *describe_spans(const Catalog *catalog, const Routine *routine) {
  json_t *spans = json_array();
  g_autoptr(GHashTable) by_file = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < routine->frames->len; i++) {
    const Frame *frame = &g_array_index(routine->frames, Frame, i);
    int32_t file = number_of(&catalog->files, frame->file);
    json_t *span = g_hash_table_lookup(by_file, GINT_TO_POINTER(file));
    if (file < 0 || frame->line == 0)
      continue;
    if (!span) {
      span = json_pack("[iII]", file, (json_int_t)frame->line, (json_int_t)frame->line);
      json_array_append_new(spans, span);
      g_hash_table_insert(by_file, GINT_TO_POINTER(file), span);
    }
    json_t *first = json_array_get(span, 1), *last = json_array_get(span, 2);
    json_integer_set(first, MIN(json_integer_value(first), frame->line));
    json_integer_set(last, MAX(json_integer_value(last), frame->line));
  }
  return spans;
}

json_t *describe_routines(const Catalog *catalog) {
  json_t *routines = json_array();
  for (guint i = 0; i < catalog->routines.ids->len; i++)
    json_array_append_new(routines, describe_spans(catalog, routine_at(catalog, i)));
  return routines;
}

/* As pairs of a file and a line, the innermost first. */
static json_t *describe_places(const Catalog *catalog, const Frame *frames, uint32_t count) {
  json_t *places = json_array();
  for (const Frame *frame = frames; frame < frames + count; frame++)
    if (frame->line > 0 && number_of(&catalog->files, frame->file) >= 0)
      json_array_append_new(places, json_pack("[iI]", number_of(&catalog->files, frame->file),
                                              (json_int_t)frame->line));
  return places;
}

/* As a routine and an instruction in it; NULL if it leads to no code that the page has. */
static json_t *describe_target(const Catalog *catalog, Id module, uint64_t address) {
  Id id = address ? profile_find_routine(catalog->profile, module, address) : NO_ID;
  if (number_of(&catalog->routines, id) < 0)
    return NULL;
  return json_pack("[ii]", number_of(&catalog->routines, id),
                   routine_find_instruction(profile_routine(catalog->profile, id), address));
}

json_t *describe_instructions(const Catalog *catalog, guint number) {
  const Routine *routine = routine_at(catalog, number);
  json_t *instructions = json_array();
  for (guint i = 0; i < routine->instructions->len; i++) {
    const ListedInstruction *listed = routine_instruction(routine, i);
    g_autofree char *address = g_strdup_printf("%" PRIx64, listed->instruction.address);
    json_array_append_new(
        instructions,
        json_pack("{ss so si so so* so*}", "address", address, "text", printable_json(listed->text),
                  "reason", reason_of_work(listed->instruction.work), "places",
                  describe_places(catalog, routine_frames(routine, listed), listed->frame_count),
                  "target", describe_target(catalog, routine->module, listed->instruction.target),
                  "callee", listed->target_name ? printable_json(listed->target_name) : NULL));
  }
  return json_pack("{so so}", "symbol", printable_json(routine->symbol), "instructions",
                   instructions);
}
