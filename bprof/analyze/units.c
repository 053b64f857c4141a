#include "analyze/units.h"

#include <math.h>

typedef struct {
  double size;
  const char *name;
} Unit;

/* The largest first; the last has size 1. */
static const Unit TIME_UNITS[] = {{1e9, "s"}, {1e6, "ms"}, {1e3, "us"}, {1, "ns"}};
static const Unit BYTE_UNITS[] = {
    {0x1p40, "TiB"}, {0x1p30, "GiB"}, {0x1p20, "MiB"}, {0x1p10, "KiB"}, {1, "B"}};

static char *format_in(const Unit *unit, double weight) {
  while (unit->size > 1 && fabs(weight) < unit->size)
    unit++;
  double size = fabs(weight) / unit->size;
  int decimals = unit->size == 1 || size >= 100 ? 0 : size >= 10 ? 1 : 2;
  return g_strdup_printf("%.*f %s", decimals, weight / unit->size, unit->name);
}

char *format_time(double nanoseconds) {
  return nanoseconds == 0 ? g_strdup("0") : format_in(TIME_UNITS, nanoseconds);
}

char *format_weight(const Metric *metric, double weight) {
  if (weight == 0 || metric_is_time(metric))
    return format_time(weight);
  if (g_str_equal(metric->unit, "bytes"))
    return format_in(BYTE_UNITS, weight);
  return g_strdup_printf(fabs(weight) < 1e6 ? "%.6g" : "%.0f", weight);
}
