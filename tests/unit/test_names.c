#include "base/names.h"
#include "base/text.h"
#include "suites.h"

#define INSERT "std::pair<int, bool> shop::Index<int, std::less<int> >::insert<char>(char const*)"

static const struct {
  const char *name;
  size_t width;
  const char *shown;
} CASES[] = {
    {INSERT, 100, INSERT},
    {INSERT, 40, "shop::Index<>::insert<>(char const*)"},
    {INSERT, 30, "shop::Index<>::insert<>(...)"},
    {INSERT, 25, "shop::Index<>::insert<>"},
    {INSERT, 20, "...Index<>::insert<>"},
    {INSERT, 7, "inse..."},
    {"bool operator< <Item<int> >(Item<int>, int)", 30, "operator< <Item<> >(...)"},
    {"Matrix<double>::multiply(Matrix<double> const&)", 30, "Matrix<double>::multiply(...)"},
    {"example.org/shop/store.(*Reader).Process", 30, "...store.(*Reader).Process"},
    {"example.org/shop/store.(*Writer).Process", 20, "...(*Writer).Process"},
    {"Table<unsigned long>::operator()(long) const", 34, "Table<>::operator()(long) const"},
    {"(anonymous namespace)::scan(int)", 20, "scan(int)"},
    {"a_long_c_function_name", 10, "a_long_..."},
};

START_TEST(a_name_loses_what_tells_least_first) {
  for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
    g_autofree char *shown = name_abbreviate(CASES[i].name, CASES[i].width);
    ck_assert_str_eq(shown, CASES[i].shown);
  }
}
END_TEST

START_TEST(names_that_would_look_alike_get_the_word_that_differs) {
  const char *one = "xml::Printer::Write(char const*)";
  const char *two = "xml::Printer::Write(char const*, unsigned long)";
  g_autofree char *first = name_abbreviate_apart(one, two, 30);
  g_autofree char *second = name_abbreviate_apart(two, one, 30);
  ck_assert_str_eq(first, "xml::Printer::Write(...)");
  ck_assert_str_eq(second, "...Write [unsigned long]");
}
END_TEST

START_TEST(any_name_fits_its_width) {
  const char *pieces[] = {"<", ">", "(", ")", "::", " ", "operator", "name", "->", "日本", "const"};
  g_autoptr(GRand) random = g_rand_new_with_seed(3);
  for (int trial = 0; trial < 5000; trial++) {
    g_autoptr(GString) name = g_string_new(NULL);
    for (int count = g_rand_int_range(random, 0, 30); count > 0; count--)
      g_string_append(name, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    size_t width = g_rand_int_range(random, 4, 40);
    g_autofree char *shown = name_abbreviate(name->str, width);
    ck_assert_msg(text_width(shown) <= width && g_utf8_validate(shown, -1, NULL), "%s", name->str);
  }
}
END_TEST

UNIT_SUITE("names", a_name_loses_what_tells_least_first,
           names_that_would_look_alike_get_the_word_that_differs, any_name_fits_its_width)
