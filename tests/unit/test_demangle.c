#include "suites.h"
#include "symbol/demangle.h"

START_TEST(each_language_is_demangled_and_plain_names_are_not) {
  static const char *const names[][2] = {
      {"_ZN1a1fEPKc", "a::f(char const*)"},
      {"_Znwm@plt", "operator new(unsigned long)@plt"},
      {"_ZN4core3fmt5write17h0123456789abcdefE", "core::fmt::write"},
      {"_RNvNtCs1234_4demo5inner4work", "demo::inner::work"},
      {"__waves_MOD_total", "waves::total"},
      {"f", NULL},
      {"_Zebra", NULL},
      {"__libc_start_main", NULL},
      {"", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *readable = demangle(names[i][0], WITH_PARAMETERS);
    ck_assert_pstr_eq(readable, names[i][1]);
  }
}
END_TEST

START_TEST(clones_and_versions_belong_to_their_function) {
  static const char *const names[][2] = {
      {"f.part.0.cold", "f"},
      {"_Z1fi.constprop.0", "_Z1fi"},
      {"read@@GLIBC_2.2.5", "read"},
      {"read@plt", "read@plt"},
      {"main._omp_fn.0.cold", "main._omp_fn.0"},
      {"runtime.partial", "runtime.partial"},
      {".cold", ".cold"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *name = symbol_function_name(names[i][0]);
    ck_assert_str_eq(name, names[i][1]);
  }
}
END_TEST

START_TEST(a_name_of_5000_characters_is_demangled) {
  g_autofree char *word = g_strnfill(5000, 'x');
  g_autofree char *name = g_strdup_printf("_Z5000%sv", word);
  g_autofree char *readable = demangle(name, WITHOUT_PARAMETERS);
  ck_assert_pstr_eq(readable, word);
}
END_TEST

/* Each parameter is a pair of the one before. */
static char *demangle_doubling(int times) {
  g_autoptr(GString) name = g_string_new("_Z1f1PIiiE");
  for (int i = 0; i < times; i++) {
    char previous = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"[i];
    g_string_append_printf(name, "S_IS%c_S%c_E", previous, previous);
  }
  return demangle(name->str, WITH_PARAMETERS);
}

START_TEST(a_name_that_unfolds_to_gigabytes_stays_mangled) {
  g_autofree char *small = demangle_doubling(1);
  ck_assert_pstr_eq(small, "f(P<int, int>, P<P<int, int>, P<int, int> >)");
  ck_assert_ptr_null(demangle_doubling(35));
}
END_TEST

UNIT_SUITE("demangle", each_language_is_demangled_and_plain_names_are_not,
           clones_and_versions_belong_to_their_function, a_name_of_5000_characters_is_demangled,
           a_name_that_unfolds_to_gigabytes_stays_mangled)
