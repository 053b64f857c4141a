#include "cli/values.h"

#include "base/errors.h"
#include "base/place.h"
#include "report/cells.h"

#include <math.h>

bool parse_number(const char *option, const char *text, unsigned least, unsigned most,
                  unsigned *number, GError **error) {
  guint64 value;
  if (!g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
    return fail_usage(error, "%s takes a whole number from %u to %u, not '%s'", option, least, most,
                      text);
  *number = value;
  return true;
}

bool parse_moment(const char *option, const char *text, Moment *moment, GError **error) {
  static const struct {
    const char *name;
    double ns;
  } UNITS[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3},  {"ms", 1e6},
               {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  const char *digits = text + (*text == '-');
  char *unit;
  double number = g_ascii_strtod(digits, &unit);
  for (size_t i = 0; unit > digits && number >= 0 && i < G_N_ELEMENTS(UNITS); i++)
    if (g_str_equal(unit, UNITS[i].name)) {
      *moment = (Moment){true, digits > text, llround(MIN(number * UNITS[i].ns, 0x1p62))};
      return true;
    }
  return fail_usage(error, "%s takes a time such as 1.5, 200ms, 2m or, from the end, -10; not '%s'",
                    option, text);
}

bool parse_duration(const char *text, int64_t *duration_ns, GError **error) {
  Moment end;
  if (!parse_moment("--duration", text, &end, NULL) || end.is_from_end || end.ns < 1000000)
    return fail_usage(error, "--duration takes a time such as 10, 500ms or 2m, not '%s'", text);
  *duration_ns = end.ns;
  return true;
}

/* An option that is given twice matches either pattern. */
bool parse_pattern(const char *option, const char *text, GRegex **pattern, GError **error) {
  g_autoptr(GRegex) earlier = *pattern;
  g_autofree char *whole =
      earlier ? g_strdup_printf("(?:%s)|(?:%s)", g_regex_get_pattern(earlier), text)
              : g_strdup(text);
  g_autoptr(GError) cause = NULL;
  *pattern = g_regex_new(whole, G_REGEX_RAW, 0, &cause);
  return *pattern || fail_usage(error, "%s takes a regular expression: %s", option, cause->message);
}

bool parse_sort(ViewOptions *view, const char *text, GError **error) {
  view->has_sort = true;
  for (view->sort = 0; view->sort < MEASURE_COUNT; view->sort++)
    if (g_str_equal(text, MEASURE_NAMES[view->sort]))
      return true;
  return fail_usage(error, "--sort takes self, own or inclusive, not '%s'", text);
}

/* A place stays a pattern too, as it may be a function's name. */
bool parse_query(const char *option, const char *text, FrameQuery *query, GError **error) {
  Place place;
  if (!place_parse(text, &place))
    return parse_pattern(option, text, &query->pattern, error);
  if (!query->places)
    query->places = g_array_new(FALSE, FALSE, sizeof(Place));
  g_array_append_val(query->places, place);
  g_autoptr(GRegex) as_given = g_regex_new(text, G_REGEX_RAW, 0, NULL);
  g_autofree char *plain = g_regex_escape_string(text, -1);
  return parse_pattern(option, as_given ? text : plain, &query->pattern, error);
}

bool parse_limit(const char *text, double *percent, GError **error) {
  char *end;
  *percent = g_ascii_strtod(text, &end);
  return (end > text && (!*end || g_str_equal(end, "%")) && *percent >= 0 && isfinite(*percent)) ||
         fail_usage(error, "--fail-above takes a percentage, such as 10, not '%s'", text);
}
