#include "report/listing.h"

#include "bmon_format.h"

#include <math.h>

/* A column and its space are one tab stop wide, and grow by whole stops. */
enum { TAB_STOP = 8, TICK_NS = 10000000, NUMBER_SIZE = 400, BATCH_SIZE = 1 << 14 };

typedef struct {
  double unit; /* the weight that reads 1 */
  bool has_decimal, has_sign;
  bool is_in_bytes; /* and so shown as 1.5M */
} Scale;

typedef struct {
  const Row *row;
  bool has_code;
} Line;

static Scale scale_of(const Profile *profile, const GSList *rows) {
  const Metric *metric = profile_shown_metric(profile);
  if (metric_is_time(metric))
    return (Scale){TICK_NS, !metric->period || metric->period % TICK_NS, profile->has_base, false};
  Scale scale = {1, false, profile->has_base, false};
  /* Other tools' profiles keep their plain numbers. */
  scale.is_in_bytes =
      g_str_equal(metric->unit, "bytes") && profile_find_metric(profile, BMON_PEAK_SPACE) != NO_ID;
  for (; rows; rows = rows->next)
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
      scale.has_decimal |= fmod(((const Row *)rows->data)->cost[measure].weight, 1) != 0;
  return scale;
}

static const char *entry(const Line *line, Measure measure, const Scale *scale,
                         char number[NUMBER_SIZE]) {
  double value = line->row ? line->row->cost[measure].weight / scale->unit : 0;
  if (value == 0)
    return line->has_code ? "-" : ".";
  int power = scale->is_in_bytes ? CLAMP(ilogb(value) / 10, 0, 4) : 0;
  if (power > 0) {
    snprintf(number, NUMBER_SIZE, scale->has_sign ? "%+.1f%c" : "%.1f%c", ldexp(value, -10 * power),
             " KMGT"[power]);
    return number;
  }
  double least = scale->has_decimal ? 0.1 : 1;
  snprintf(number, NUMBER_SIZE, "%s%.*f",
           value < 0         ? "-"
           : scale->has_sign ? "+"
                             : "",
           scale->has_decimal, MAX(fabs(value), least));
  return number;
}

/* With the space that follows it. */
static size_t column_width(const Line *lines, uint32_t count, Measure measure, const Scale *scale) {
  size_t widest = 0;
  char number[NUMBER_SIZE];
  for (uint32_t i = 0; i < count; i++) {
    /* Less than this fits in any column, with its sign and its decimal. */
    if (lines[i].row && fabs(lines[i].row->cost[measure].weight) >= 1000 * scale->unit) {
      size_t width = strlen(entry(&lines[i], measure, scale, number));
      widest = MAX(widest, width);
    }
  }
  return (widest / TAB_STOP + 1) * TAB_STOP;
}

/* Returns the end of the cell. */
static char *put_entry(char *cell, const char *text, size_t width) {
  size_t size = text[1] ? strlen(text) : 1;
  for (size_t at = 0; at < width; at += TAB_STOP)
    memset(cell + at, ' ', TAB_STOP);
  for (size_t i = 0; i < size; i++)
    cell[width - 1 - size + i] = text[i];
  return cell + width;
}

static Line *lines_of(const File *file, const GSList *rows, uint32_t count) {
  Line *lines = g_new0(Line, count);
  for (guint i = 0; file->code_lines && i < file->code_lines->len; i++) {
    uint32_t number = g_array_index(file->code_lines, uint32_t, i);
    if (number >= 1 && number <= count)
      lines[number - 1].has_code = true;
  }
  for (; rows; rows = rows->next) {
    const Row *row = rows->data;
    if (row->line >= 1 && row->line <= count)
      lines[row->line - 1] = (Line){row, true};
  }
  return lines;
}

void print_listing(const Profile *profile, const File *file, const SourceText *text,
                   const GSList *rows, ListingColumns columns, FILE *out) {
  uint32_t count = source_text_line_count(text);
  g_autofree Line *lines = lines_of(file, rows, count);
  Scale scale = scale_of(profile, rows);
  size_t first_width = column_width(lines, count, columns.first, &scale);
  size_t inclusive_width =
      columns.with_inclusive ? column_width(lines, count, MEASURE_INCLUSIVE, &scale) : 0;
  /* Two calls of stdio for each line would take most of the time. */
  char number[NUMBER_SIZE], batch[BATCH_SIZE + 2 * (NUMBER_SIZE + TAB_STOP)], *end = batch;
  for (uint32_t i = 0; i < count; i++) {
    end = put_entry(end, entry(&lines[i], columns.first, &scale, number), first_width);
    if (columns.with_inclusive)
      end = put_entry(end, entry(&lines[i], MEASURE_INCLUSIVE, &scale, number), inclusive_width);
    size_t size;
    const char *bytes = source_text_bytes(text, i + 1, &size);
    if (end - batch + size <= BATCH_SIZE) {
      end = mempcpy(end, bytes, size);
      continue;
    }
    fwrite(batch, 1, end - batch, out);
    fwrite(bytes, 1, size, out);
    end = batch;
  }
  fwrite(batch, 1, end - batch, out);
}

bool looks_like_listing(const char *path) {
  FILE *file = fopen(path, "re");
  if (!file)
    return false;
  char start[8 * TAB_STOP] = "";
  bool is_empty = !fgets(start, sizeof start, file);
  fclose(file);
  size_t blanks = strspn(start, " ");
  size_t end = blanks + strspn(start + blanks, "0123456789.+-");
  return is_empty || (end > blanks && start[end] == ' ' && (end + 1) % TAB_STOP == 0);
}
