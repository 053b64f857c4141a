#include "symbol/folding.h"

#include "symbol/demangle.h"

enum { MOST_SHOWN_NAMES = 3 };

/* A library's own aliases are weak or reserved names, as "read" and "__libc_read" are. */
static bool may_be_folded(const Symbol *symbol) {
  return symbol->is_typed && symbol->is_sized &&
         (is_mangled(symbol->name) || (!symbol->is_weak && symbol->name[0] != '_'));
}

static char *readable_name(const Symbol *symbol) {
  g_autofree char *name = symbol_function_name(symbol->name);
  return demangle(name, WITH_PARAMETERS) ?: g_steal_pointer(&name);
}

static int compare_names(const void *left, const void *right) {
  return strcmp(*(char *const *)left, *(char *const *)right);
}

const char *folded_names(const Symbols *symbols, const Symbol *symbol, bool keeps_mangled) {
  const Symbol *first;
  guint count = symbols_sharing_start(symbols, symbol, &first);
  if (count < 2)
    return NULL;
  g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (const Symbol *other = first; other < first + count && names->len <= MOST_SHOWN_NAMES;
       other++) {
    g_autofree char *name = may_be_folded(other) ? readable_name(other) : NULL;
    if (name && g_hash_table_add(seen, g_strdup(name)))
      g_ptr_array_add(names,
                      keeps_mangled ? symbol_function_name(other->name) : g_steal_pointer(&name));
  }
  if (names->len < 2)
    return NULL;
  g_ptr_array_sort(names, compare_names);
  g_autoptr(GString) joint = g_string_new(names->pdata[0]);
  for (guint i = 1; i < names->len; i++)
    g_string_append_printf(joint, " or %s",
                           i < MOST_SHOWN_NAMES ? (char *)names->pdata[i] : "others");
  return intern(joint->str);
}

bool is_named_too(const Symbols *symbols, const Symbol *symbol, const char *name) {
  const Symbol *first;
  guint count = symbols_sharing_start(symbols, symbol, &first);
  for (const Symbol *other = first; other < first + count; other++) {
    g_autofree char *function = symbol_function_name(other->name);
    if (g_str_equal(function, name))
      return true;
  }
  return false;
}
