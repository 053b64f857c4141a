#include "symbol/qualified_names.h"

#include "symbol/demangle.h"
#include "symbol/lambdas.h"

/* Templates can nest without end, and in damaged data so can everything else. */
enum { MAX_NESTING = 64, MAX_PART_LENGTH = 16384 };

struct QualifiedNames {
  DieParents *parents;
  GHashTable *known; /* an entry's address to its name */
  int nesting;
  bool is_cplusplus;
};

QualifiedNames *qualified_names_new(void) {
  QualifiedNames *names = g_new0(QualifiedNames, 1);
  names->parents = die_parents_new();
  names->known = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return names;
}

void qualified_names_free(QualifiedNames *names) {
  die_parents_free(names->parents);
  g_hash_table_unref(names->known);
  g_free(names);
}

static const char *name_of(QualifiedNames *names, Dwarf_Die *die);

static const char *name_of_reference(QualifiedNames *names, Dwarf_Die *die, unsigned attribute) {
  Dwarf_Die target;
  return die_reference(die, attribute, &target) ? name_of(names, &target) : "void";
}

static void append_item(GString *list, const char *item) {
  if (list->len < MAX_PART_LENGTH)
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

/* A parameter's own const is no part of the function's type. */
static const char *parameter_type(QualifiedNames *names, Dwarf_Die *parameter) {
  Dwarf_Die type;
  if (die_reference(parameter, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type)
    return name_of_reference(names, &type, DW_AT_type);
  return name_of_reference(names, parameter, DW_AT_type);
}

static bool points_to_const(Dwarf_Die *parameter) {
  Dwarf_Die type;
  return die_reference(parameter, DW_AT_type, &type) && dwarf_peel_type(&type, &type) == 0 &&
         die_reference(&type, DW_AT_type, &type) && dwarf_tag(&type) == DW_TAG_const_type;
}

/* Returns whether the hidden `this` points to a constant. */
static bool list_parameters(QualifiedNames *names, Dwarf_Die *function, GString *list) {
  bool is_const = false;
  Dwarf_Die child, packed;
  FOR_EACH_CHILD(child, function) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_formal_parameter && die_flag(&child, DW_AT_artificial))
      is_const |= points_to_const(&child);
    else if (tag == DW_TAG_formal_parameter)
      append_item(list, parameter_type(names, &child));
    else if (tag == DW_TAG_unspecified_parameters)
      append_item(list, "...");
    else if (tag == DW_TAG_GNU_formal_parameter_pack)
      for (int end = dwarf_child(&child, &packed); !end; end = dwarf_siblingof(&packed, &packed))
        append_item(list, parameter_type(names, &packed));
  }
  return is_const;
}

static void append_parameters(QualifiedNames *names, Dwarf_Die *function, GString *text) {
  g_autoptr(GString) list = g_string_new(NULL);
  bool is_const = list_parameters(names, function, list);
  g_string_append_printf(text, "(%s)%s", list->str, is_const ? " const" : "");
  if (die_flag(function, DW_AT_reference))
    g_string_append(text, " &");
  else if (die_flag(function, DW_AT_rvalue_reference))
    g_string_append(text, " &&");
}

/* False if the entries do not tell all the arguments. */
static bool list_template_arguments(QualifiedNames *names, Dwarf_Die *die, GString *list,
                                    bool is_pack) {
  Dwarf_Die child;
  FOR_EACH_CHILD(child, die) {
    int tag = dwarf_tag(&child);
    if (tag == DW_TAG_template_type_parameter) {
      append_item(list, name_of_reference(names, &child, DW_AT_type));
    } else if (tag == DW_TAG_template_value_parameter && dwarf_hasattr(&child, DW_AT_const_value)) {
      g_autofree char *value =
          g_strdup_printf("%lld", (long long)die_number(&child, DW_AT_const_value));
      append_item(list, value);
    } else if (tag == DW_TAG_GNU_template_parameter_pack && !is_pack) {
      if (!list_template_arguments(names, &child, list, true))
        return false;
    } else if (tag == DW_TAG_template_value_parameter ||
               tag == DW_TAG_GNU_template_template_param) {
      return false;
    }
  }
  return true;
}

/* gcc spells all the lambdas of a function that take the same parameters alike, so the arguments
 * of a template that was instantiated with one are spelled again. */
static void append_own_name(QualifiedNames *names, Dwarf_Die *die, const char *name,
                            GString *text) {
  g_autoptr(GString) list = g_string_new(NULL);
  const char *arguments = strchr(name, '<');
  if (arguments && arguments > name && strstr(arguments, "<lambda(") &&
      !g_str_has_prefix(name, "operator<") && list_template_arguments(names, die, list, false) &&
      strstr(list->str, "{lambda#"))
    g_string_append_printf(text, "%.*s<%s>", (int)(arguments - name), name, list->str);
  else
    g_string_append(text, name);
}

static bool is_class(Dwarf_Die *die) {
  int tag = dwarf_tag(die);
  return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* main, extern "C" functions, and those that the compiler made up, as for OpenMP. */
static bool has_bare_name(const QualifiedNames *names, Dwarf_Die *function, Dwarf_Die *scope,
                          const char *name) {
  if ((scope && is_class(scope)) || strchr(name, '<'))
    return false;
  return die_flag(function, DW_AT_artificial) ||
         (names->is_cplusplus && die_flag(function, DW_AT_external));
}

static void append_scoped(QualifiedNames *names, Dwarf_Die *die, GString *text) {
  Dwarf_Die declaration = die_declaration(*die), scope;
  bool has_scope = die_enclosing_scope(names->parents, &declaration, &scope);
  bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
  const char *name = dwarf_diename(&declaration);
  if (is_function && name && has_bare_name(names, &declaration, has_scope ? &scope : NULL, name)) {
    g_string_append(text, name);
    return;
  }
  if (has_scope)
    g_string_append_printf(text, "%s::", name_of(names, &scope));
  if (name)
    append_own_name(names, &declaration, name, text);
  else if (dwarf_tag(die) == DW_TAG_namespace)
    g_string_append(text, "(anonymous namespace)");
  else if (is_lambda(&declaration))
    g_string_append_printf(text, "{lambda#%u}",
                           lambda_number(&declaration, has_scope ? &scope : NULL));
  else
    g_string_append(text, "{unnamed}");
  /* Beside type units, a method is declared without its parameters. */
  if (is_function && names->is_cplusplus)
    append_parameters(names, dwarf_haschildren(&declaration) > 0 ? &declaration : die, text);
}

static void append_function(QualifiedNames *names, Dwarf_Die *die, GString *text) {
  const char *linkage_name = names->is_cplusplus ? die_linkage_name(die) : NULL;
  g_autofree char *readable = linkage_name ? demangle(linkage_name, WITH_PARAMETERS) : NULL;
  if (readable)
    g_string_append(text, readable);
  else
    append_scoped(names, die, text);
}

/* A typedef gives way to its type, unless it is that type's only name. */
static void append_typedef(QualifiedNames *names, Dwarf_Die *die, GString *text) {
  Dwarf_Die type;
  if (die_reference(die, DW_AT_type, &type) && !dwarf_diename(&type) && !is_lambda(&type) &&
      (is_class(&type) || dwarf_tag(&type) == DW_TAG_enumeration_type))
    append_scoped(names, die, text);
  else
    g_string_append(text, name_of_reference(names, die, DW_AT_type));
}

static void append_bounds(Dwarf_Die *array, GString *text) {
  Dwarf_Die bound;
  FOR_EACH_CHILD(bound, array) {
    if (dwarf_hasattr(&bound, DW_AT_upper_bound))
      g_string_append_printf(text, "[%" G_GUINT64_FORMAT "]",
                             die_number(&bound, DW_AT_upper_bound) + 1);
    else
      g_string_append(text, "[]");
  }
}

/* What a type adds behind the one that it is made from, or NULL. */
static const char *type_suffix(int tag) {
  switch (tag) {
  case DW_TAG_pointer_type:
    return "*";
  case DW_TAG_reference_type:
    return "&";
  case DW_TAG_rvalue_reference_type:
    return "&&";
  case DW_TAG_const_type:
    return " const";
  case DW_TAG_volatile_type:
    return " volatile";
  case DW_TAG_restrict_type:
  case DW_TAG_atomic_type:
    return "";
  case DW_TAG_array_type:
  case DW_TAG_subroutine_type:
  case DW_TAG_ptr_to_member_type:
    return " ";
  default:
    return NULL;
  }
}

static void append_derived_type(QualifiedNames *names, Dwarf_Die *die, int tag, GString *text) {
  g_string_append(text, name_of_reference(names, die, DW_AT_type));
  g_string_append(text, type_suffix(tag));
  if (tag == DW_TAG_array_type)
    append_bounds(die, text);
  else if (tag == DW_TAG_subroutine_type)
    append_parameters(names, die, text);
  else if (tag == DW_TAG_ptr_to_member_type)
    g_string_append_printf(text, "%s::*", name_of_reference(names, die, DW_AT_containing_type));
}

/* As demanglers spell gcc's names. */
static const char *base_type_name(Dwarf_Die *die) {
  static const char *const spellings[][2] = {
      {"short int", "short"},         {"short unsigned int", "unsigned short"},
      {"long int", "long"},           {"long unsigned int", "unsigned long"},
      {"long long int", "long long"}, {"long long unsigned int", "unsigned long long"},
  };
  const char *name = dwarf_diename(die);
  for (size_t i = 0; name && i < G_N_ELEMENTS(spellings); i++)
    if (g_str_equal(name, spellings[i][0]))
      return spellings[i][1];
  return name ? name : "?";
}

static void append_name(QualifiedNames *names, Dwarf_Die *die, GString *text) {
  int tag = dwarf_tag(die);
  if (tag == DW_TAG_subprogram)
    append_function(names, die, text);
  else if (tag == DW_TAG_typedef)
    append_typedef(names, die, text);
  else if (tag == DW_TAG_base_type)
    g_string_append(text, base_type_name(die));
  else if (type_suffix(tag))
    append_derived_type(names, die, tag, text);
  else
    append_scoped(names, die, text);
}

static const char *name_of(QualifiedNames *names, Dwarf_Die *die) {
  char *name = NULL;
  /* An entry that is known but has no name yet is part of its own name. */
  if (g_hash_table_lookup_extended(names->known, die->addr, NULL, (void **)&name) ||
      names->nesting == MAX_NESTING)
    return name ? name : "...";
  g_hash_table_insert(names->known, die->addr, NULL);
  GString *text = g_string_new(NULL);
  names->nesting++;
  append_name(names, die, text);
  names->nesting--;
  name = g_string_free(g_string_truncate(text, 4 * MAX_PART_LENGTH), FALSE);
  g_hash_table_insert(names->known, die->addr, name);
  return name;
}

const char *qualified_name(QualifiedNames *names, Dwarf_Die *die, bool is_cplusplus) {
  names->is_cplusplus = is_cplusplus;
  return name_of(names, die);
}
