#include "analyze/nameless.h"

#include <inttypes.h>

/* By location: its function's place in `functions`, plus one; or 0. */
static guint *number_functions(const Profile *profile, GArray *functions) {
  guint *numbers = g_new0(guint, profile->locations->len);
  g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    if (!location->nameless_start)
      continue;
    g_autofree char *name =
        g_strdup_printf("%s+0x%" PRIx64, module_name(profile_module(profile, location->module)),
                        location->nameless_start);
    NamelessFunction function = {
        .name = intern(name), .module = location->module, .start = location->nameless_start};
    if (!g_hash_table_contains(by_name, function.name))
      g_hash_table_insert(by_name, (void *)function.name,
                          GUINT_TO_POINTER(g_array_append_val(functions, function)->len));
    numbers[id] = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, function.name));
  }
  return numbers;
}

static int heavier_first(const void *left, const void *right) {
  const NamelessFunction *a = left, *b = right;
  return tally_compare(&a->self, &b->self) ?: tally_compare(&a->inclusive, &b->inclusive);
}

GArray *nameless_functions(const Profile *profile) {
  GArray *functions = g_array_new(FALSE, FALSE, sizeof(NamelessFunction));
  g_autofree guint *numbers = number_functions(profile, functions);
  g_autofree Id *last_trace = g_new0(Id, functions->len + 1); /* plus one */
  for (Id id = 0; functions->len > 0 && id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Tally tally = tally_of_trace(profile, id);
    for (uint32_t i = 0; i < trace->depth; i++) {
      guint number = numbers[trace->locations[i]];
      if (!number || last_trace[number] == id + 1)
        continue;
      last_trace[number] = id + 1;
      NamelessFunction *function = &g_array_index(functions, NamelessFunction, number - 1);
      tally_add(&function->inclusive, &tally);
      if (i == 0)
        tally_add(&function->self, &tally);
    }
  }
  g_array_sort(functions, heavier_first);
  while (functions->len > 0 &&
         tally_is_empty(&g_array_index(functions, NamelessFunction, functions->len - 1).inclusive))
    g_array_set_size(functions, functions->len - 1);
  return functions;
}
