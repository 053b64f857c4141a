#include "symbol/coroutines.h"

#include <stdlib.h>

#define FRAME_SUFFIX ".Frame"

char *coroutine_of_entry(Dwarf_Die *function) {
  Dwarf_Die declaration = die_declaration(*function), child, type;
  if (!die_flag(&declaration, DW_AT_artificial))
    return NULL;
  FOR_EACH_CHILD(child, &declaration) {
    if (dwarf_tag(&child) != DW_TAG_formal_parameter || !die_reference(&child, DW_AT_type, &type) ||
        !die_reference(&type, DW_AT_type, &type))
      continue;
    type = die_declaration(type);
    const char *name = dwarf_diename(&type);
    if (name && g_str_has_suffix(name, FRAME_SUFFIX))
      return g_strndup(name, strlen(name) - strlen(FRAME_SUFFIX));
  }
  return NULL;
}

/* In a mangled name, the type's name follows its own length: "...E20_ZN3net4pumpEi.Frame.actor". */
char *coroutine_of_symbol(const char *symbol) {
  const char *suffix = strstr(symbol, FRAME_SUFFIX ".");
  for (const char *digits = symbol; suffix && digits < suffix; digits++) {
    char *name;
    if (g_ascii_isdigit(*digits) && digits > symbol && !g_ascii_isdigit(digits[-1]) &&
        strtol(digits, &name, 10) == suffix + strlen(FRAME_SUFFIX) - name && name < suffix)
      return g_strndup(name, suffix - name);
  }
  return NULL;
}
