#include "source/align.h"
#include "suites.h"

/* Each letter is a line. Returns the new line of each old one, as a digit. */
static char *align_letters(const char *old, const char *now) {
  glong old_count, now_count;
  g_autofree uint32_t *old_hashes = g_utf8_to_ucs4_fast(old, -1, &old_count);
  g_autofree uint32_t *now_hashes = g_utf8_to_ucs4_fast(now, -1, &now_count);
  g_autoptr(GArray) map =
      align_lines((Lines){old_hashes, old_count}, (Lines){now_hashes, now_count});
  char *digits = g_strnfill(map->len, ' ');
  for (guint i = 0; i < map->len; i++)
    digits[i] = '0' + g_array_index(map, uint32_t, i);
  return digits;
}

START_TEST(lines_are_followed_through_each_kind_of_edit) {
  const char *const cases[][3] = {
      {"aaaa", "aaaa", "1234"},     /* unchanged, with nothing unique */
      {"abc", "xyabc", "345"},      /* inserted above */
      {"abcd", "ad", "1002"},       /* removed */
      {"abc", "aXc", "123"},        /* rewritten in place */
      {"abc", "aXYc", "104"},       /* one line became two: neither is it */
      {"a}b}", "b}a}", "3412"},     /* two functions changed places */
      {"aibi", "aXiYbXiY", "1357"}, /* repeated lines, cut off from their neighbours */
      {"abc", "aX\u0462Yc", "135"}, /* unless one starts alike, as b and U+0462 do */
      {"ab", "", "00"},
      {"", "ab", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *digits = align_letters(cases[i][0], cases[i][1]);
    ck_assert_str_eq(digits, cases[i][2]);
  }
}
END_TEST

UNIT_SUITE("align", lines_are_followed_through_each_kind_of_edit)
