#include "base/text.h"
#include "suites.h"

START_TEST(controls_and_bad_bytes_become_visible) {
  g_autofree char *text = text_printable("a\x1b[2J\tb\xe9\xc2\x9b\n");
  ck_assert_str_eq(text, "a\\x1b[2J b\xef\xbf\xbd\\x9b\\x0a");
}
END_TEST

START_TEST(shortening_counts_columns) {
  g_autofree char *start = text_shorten("日本語のテキスト", 8, KEEP_START);
  g_autofree char *end = text_shorten("/very/long/path.c", 9, KEEP_END);
  g_autofree char *whole = text_shorten("short", 5, KEEP_START);
  ck_assert_str_eq(start, "日本...");
  ck_assert_str_eq(end, "...path.c");
  ck_assert_str_eq(whole, "short");
}
END_TEST

UNIT_SUITE("text", controls_and_bad_bytes_become_visible, shortening_counts_columns)
