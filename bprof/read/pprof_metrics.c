/* Turns pprof's sample types into metrics, and its values into weights and sample counts. */
#include "format/pprof_extras.h"
#include "read/filling.h"
#include "read/pprof_reader.h"

#include <math.h>

/* 0 if the unit is not one of time. */
static double nanoseconds_in(const char *unit) {
  static const struct {
    const char *symbol, *word;
    double nanoseconds;
  } UNITS[] = {{"ns", "nanosecond", 1}, {"us", "microsecond", 1e3}, {"ms", "millisecond", 1e6},
               {"s", "second", 1e9},    {"min", "minute", 60e9},    {"hr", "hour", 3600e9}};
  for (size_t i = 0; unit && i < G_N_ELEMENTS(UNITS); i++) {
    g_autofree char *words = g_strconcat(UNITS[i].word, "s", NULL);
    if (g_str_equal(unit, UNITS[i].symbol) || g_ascii_strcasecmp(unit, UNITS[i].word) == 0 ||
        g_ascii_strcasecmp(unit, words) == 0)
      return UNITS[i].nanoseconds;
  }
  return 0;
}

static const PprofType *type_at(const PprofReader *reader, int column) {
  return &g_array_index(reader->types, PprofType, column);
}

/* -1 if there is none. */
static int find_column(const PprofReader *reader, const char *name, const char *suffix) {
  g_autofree char *whole = g_strconcat(name, suffix, NULL);
  const char *interned = intern(whole);
  for (guint column = 0; column < reader->types->len; column++)
    if (type_at(reader, column)->name == interned)
      return column;
  return -1;
}

/* --metric needs each to have a name of its own. */
static void name_types(PprofReader *reader) {
  for (guint column = 0; column < reader->types->len; column++) {
    PprofType *type = &g_array_index(reader->types, PprofType, column);
    type->unit = type->unit ?: UNIT_COUNT;
    type->name = type->name ?: intern("value");
    while (find_column(reader, type->name, "") < (int)column) {
      g_autofree char *numbered = g_strdup_printf("%s_%u", type->name, column + 1);
      type->name = intern(numbered);
    }
  }
}

static const GPtrArray *remarks_on(const PprofReader *reader, int column) {
  return pprof_remarks(reader, REMARK_METRIC, type_at(reader, column)->name, NULL);
}

/* A column that bprof wrote to go with a metric of its own, or -1. */
static int companion(const PprofReader *reader, int column, const char *suffix) {
  int found = find_column(reader, type_at(reader, column)->name, suffix);
  return found >= 0 && remarks_on(reader, column) && !remarks_on(reader, found) ? found : -1;
}

/* The usual "samples" column counts for itself, and for the metric that was sampled. */
static int usual_samples_column(const PprofReader *reader, int column) {
  int samples = find_column(reader, COLUMN_SAMPLES, "");
  if (samples < 0 || !g_str_equal(type_at(reader, samples)->unit, UNIT_COUNT))
    return -1;
  const PprofType *type = type_at(reader, column);
  bool is_only_time =
      reader->types->len == 2 && nanoseconds_in(type->unit) > 0 && !remarks_on(reader, column);
  bool is_sampled = type->name == reader->period_type.name || is_only_time;
  return column == samples || is_sampled ? samples : -1;
}

static PprofColumns columns_of(const PprofReader *reader, int column) {
  PprofColumns columns = {.weight = column,
                          .samples = companion(reader, column, COLUMN_SAMPLES_SUFFIX),
                          .fraction = companion(reader, column, COLUMN_FRACTION_SUFFIX),
                          .scale = nanoseconds_in(type_at(reader, column)->unit) ?: 1};
  if (columns.samples < 0)
    columns.samples = usual_samples_column(reader, column);
  return columns;
}

static uint64_t period_of(const PprofReader *reader, const PprofColumns *columns) {
  if (columns->samples == columns->weight)
    return 1;
  if (type_at(reader, columns->weight)->name != reader->period_type.name)
    return 0;
  double period = reader->period * (nanoseconds_in(reader->period_type.unit) ?: 1);
  return period > 0 && period < 0x1p63 ? period : 0;
}

/* There are several remarks where pprof has merged our files. */
static void apply_remarks(Metric *metric, const GPtrArray *remarks) {
  for (guint i = 0; remarks && i < remarks->len; i++) {
    char **words = g_ptr_array_index(remarks, i);
    uint64_t period = g_ascii_strtoull(words[2], NULL, 10);
    double unsampled = g_ascii_strtod(words[3], NULL);
    metric->period = i == 0 || metric->period == period ? period : 0;
    if (fabs(unsampled) < 0x1p64)
      metric->unsampled += unsampled;
  }
}

static void add_metric(PprofReader *reader, const PprofColumns *columns) {
  const PprofType *type = type_at(reader, columns->weight);
  Id id = profile_add_metric(reader->profile, type->name,
                             nanoseconds_in(type->unit) > 0 ? UNIT_NANOSECONDS : type->unit);
  Metric *metric = profile_metric(reader->profile, id);
  metric->period = period_of(reader, columns);
  apply_remarks(metric, remarks_on(reader, columns->weight));
  const GPtrArray *runs = pprof_remarks(reader, REMARK_RUN, type->name, NULL);
  for (guint i = 0; runs && i < runs->len; i++) {
    char **words = runs->pdata[i];
    double weight = g_ascii_strtod(words[3], NULL),
           pace = words[4] ? g_ascii_strtod(words[4], NULL) : 0;
    if (fabs(weight) < 0x1p64)
      add_to_run(metric->runs,
                 (RunTotal){.weight = weight,
                            .pace = pace > 0 && pace < 0x1p64 ? (Pace){1, pace} : (Pace){0}});
  }
  reader->profile->is_repeated = pprof_remarks(reader, REMARK_REPEATED, NULL, NULL);
  g_array_append_val(reader->columns, *columns);
}

/* Which columns are only bprof's additions to its metrics. The caller frees the result. */
static bool *find_companions(const PprofReader *reader) {
  bool *is_companion = g_new0(bool, reader->types->len);
  for (guint column = 0; column < reader->types->len; column++) {
    if (!remarks_on(reader, column))
      continue;
    PprofColumns columns = columns_of(reader, column);
    int others[] = {columns.samples, columns.fraction, reader->calls_column};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
      if (others[i] >= 0 && !remarks_on(reader, others[i]))
        is_companion[others[i]] = true;
  }
  return is_companion;
}

bool pprof_add_metrics(PprofReader *reader, GError **error) {
  if (reader->types->len == 0)
    return pprof_corrupt(reader->input, "it has no sample types", error);
  name_types(reader);
  bool has_arcs = pprof_remarks(reader, REMARK_ARCS, NULL, NULL);
  reader->calls_column = has_arcs ? find_column(reader, COLUMN_CALLS, "") : -1;
  g_autofree bool *is_companion = find_companions(reader);
  for (guint column = 0; column < reader->types->len; column++) {
    PprofColumns columns = columns_of(reader, column);
    if (!is_companion[column])
      add_metric(reader, &columns);
  }
  Profile *profile = reader->profile;
  Id named = reader->default_type ? profile_find_metric(profile, reader->default_type) : NO_ID;
  profile->metric = named != NO_ID ? named : profile->metrics->len - 1;
  return true;
}

void pprof_add_values(PprofReader *reader, Id trace, const int64_t *values, bool is_base) {
  for (Id metric = 0; metric < reader->columns->len; metric++) {
    PprofColumns *columns = &g_array_index(reader->columns, PprofColumns, metric);
    Value value = {.weight = values[columns->weight]};
    if (columns->fraction >= 0)
      value.weight += values[columns->fraction] / FRACTIONS_PER_UNIT;
    value.weight *= columns->scale;
    if (columns->samples >= 0)
      value.samples = (is_base ? -1.0 : 1.0) * values[columns->samples];
    columns->has_negative_count |= value.samples < 0;
    profile_add_value(reader->profile, trace, metric, value);
  }
}

/* Counts that one profile was subtracted from no longer say how many samples were taken. */
void pprof_finish_metrics(PprofReader *reader) {
  for (Id metric = 0; metric < reader->columns->len; metric++)
    if (g_array_index(reader->columns, PprofColumns, metric).has_negative_count)
      metric_forget_sample_counts(profile_metric(reader->profile, metric));
}
