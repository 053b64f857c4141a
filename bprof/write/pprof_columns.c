#include "write/pprof_columns.h"

#include "base/notes.h"
#include "format/pprof_extras.h"
#include "write/rounding.h"

#include <inttypes.h>

typedef struct {
  int weight, samples, fraction; /* columns; the last two may be -1 */
  double carry, count_carry;
} MetricColumns;

struct PprofColumnSet {
  PprofStream *stream;
  const Profile *profile;
  MetricColumns *metrics;
  int count;
  int calls; /* or -1 */
  int64_t *values;
};

static int put_type(PprofColumnSet *set, const char *name, const char *suffix, const char *unit) {
  g_autofree char *whole_name = g_strconcat(name, suffix, NULL);
  Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
  type.type = pprof_stream_string(set->stream, whole_name);
  type.unit = pprof_stream_string(set->stream, unit);
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_sample_type = 1;
  piece.sample_type = (Pprof__ValueType *[]){&type};
  pprof_stream_put(set->stream, &piece);
  return set->count++;
}

static bool has_counts(const Metric *metric) {
  for (Id trace = 0; trace < metric->values->len; trace++)
    if (metric_value(metric, trace).samples != 0)
      return true;
  return false;
}

/* pprof negates every value of a base, the counts too. */
static double signed_count(const Profile *profile, const Metric *metric, Id trace) {
  double count = metric_value(metric, trace).samples;
  return profile_trace(profile, trace)->is_base ? -count : count;
}

/* Whether the profile's "samples" metric is exactly this metric's sample counts. */
static bool is_counted_by_samples(const Profile *profile, const Metric *metric) {
  Id id = profile_find_metric(profile, COLUMN_SAMPLES);
  if (!g_str_equal(profile_metric(profile, id)->unit, UNIT_COUNT))
    return false;
  for (Id trace = 0; trace < profile->traces->len; trace++)
    if (metric_value(profile_metric(profile, id), trace).weight !=
        signed_count(profile, metric, trace))
      return false;
  return true;
}

/* The metric that the period describes, and that a plain "samples" column counts for. */
static const Metric *sampled_metric(const Profile *profile) {
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    if (!g_str_equal(metric->name, COLUMN_SAMPLES) && (metric->period || has_counts(metric)))
      return metric;
  }
  return profile_shown_metric(profile);
}

/* Readers take a plain "samples" column for the counts of itself and of the sampled metric. Where
 * that would be wrong, a column of the metric's own overrules it. */
static int put_samples_type(PprofColumnSet *set, const Metric *metric, bool is_sampled) {
  bool is_name_taken = profile_find_metric(set->profile, COLUMN_SAMPLES) != NO_ID;
  bool is_implied = is_name_taken && (is_sampled || g_str_equal(metric->name, COLUMN_SAMPLES));
  if (is_implied ? is_counted_by_samples(set->profile, metric) : !has_counts(metric))
    return -1;
  if (is_sampled && !is_name_taken)
    return put_type(set, COLUMN_SAMPLES, "", UNIT_COUNT);
  return put_type(set, metric->name, COLUMN_SAMPLES_SUFFIX, UNIT_COUNT);
}

static void remark_on_metric(PprofStream *stream, const Metric *metric) {
  g_autofree char *period = g_strdup_printf("%" PRIu64, metric->period);
  char unsampled[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_dtostr(unsampled, sizeof unsampled, metric->unsampled);
  pprof_stream_remark(stream,
                      (const char *[]){REMARK_METRIC, metric->name, period, unsampled, NULL});
  for (guint i = 0; metric->runs->len > 1 && i < metric->runs->len; i++) {
    g_autofree char *number = g_strdup_printf("%u", i + 1);
    const RunTotal *run = &g_array_index(metric->runs, RunTotal, i);
    char weight[G_ASCII_DTOSTR_BUF_SIZE], pace[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_dtostr(weight, sizeof weight, run->weight);
    g_ascii_dtostr(pace, sizeof pace, pace_mean(run->pace));
    pprof_stream_remark(stream, (const char *[]){REMARK_RUN, metric->name, number, weight,
                                                 pace_mean(run->pace) > 0 ? pace : NULL, NULL});
  }
}

/* The weight comes last, because some readers take the last value whatever the default is. */
static MetricColumns put_metric(PprofColumnSet *set, const Metric *metric, bool is_sampled) {
  MetricColumns columns = {.samples = put_samples_type(set, metric, is_sampled), .fraction = -1};
  if (metric_has_fractions(metric)) {
    columns.fraction = put_type(set, metric->name, COLUMN_FRACTION_SUFFIX, UNIT_FRACTION);
    note_warning("pprof holds whole numbers, so other tools will see %s rounded; bprof reads the "
                 "fractions back",
                 metric->name);
  }
  columns.weight = put_type(set, metric->name, "", metric->unit);
  remark_on_metric(set->stream, metric);
  return columns;
}

static void put_period(PprofStream *stream, const Profile *profile, const Metric *sampled) {
  Pprof__ValueType type = PPROF__VALUE_TYPE__INIT;
  type.type = pprof_stream_string(stream, sampled->name);
  type.unit = pprof_stream_string(stream, sampled->unit);
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.period_type = &type;
  piece.period = MIN(sampled->period, INT64_MAX);
  piece.default_sample_type = pprof_stream_string(stream, profile_shown_metric(profile)->name);
  pprof_stream_put(stream, &piece);
}

PprofColumnSet *pprof_put_columns(PprofStream *stream, const Profile *profile) {
  PprofColumnSet *set = g_new(PprofColumnSet, 1);
  *set = (PprofColumnSet){.stream = stream,
                          .profile = profile,
                          .metrics = g_new(MetricColumns, profile->metrics->len),
                          .calls = -1};
  if (profile->arcs->len > 0) {
    set->calls = put_type(set, COLUMN_CALLS, "", UNIT_COUNT);
    pprof_stream_remark(stream, (const char *[]){REMARK_ARCS, NULL});
  }
  const Metric *sampled = sampled_metric(profile);
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    set->metrics[id] = put_metric(set, metric, metric == sampled);
  }
  put_period(stream, profile, sampled);
  set->values = g_new(int64_t, set->count);
  return set;
}

void pprof_columns_free(PprofColumnSet *set) {
  g_free(set->metrics);
  g_free(set->values);
  g_free(set);
}

static bool point_at_values(const PprofColumnSet *set, Pprof__Sample *message) {
  message->value = set->values;
  message->n_value = set->count;
  for (int column = 0; column < set->count; column++)
    if (set->values[column] != 0)
      return true;
  return false;
}

bool pprof_sample_values(PprofColumnSet *set, Id trace, Pprof__Sample *message) {
  memset(set->values, 0, set->count * sizeof *set->values);
  for (Id id = 0; id < set->profile->metrics->len; id++) {
    MetricColumns *columns = &set->metrics[id];
    const Metric *metric = profile_metric(set->profile, id);
    double weight = metric_value(metric, trace).weight;
    double whole = round_with_carry(weight, &columns->carry);
    set->values[columns->weight] = whole;
    if (columns->fraction >= 0)
      set->values[columns->fraction] = llround((weight - whole) * FRACTIONS_PER_UNIT);
    if (columns->samples >= 0)
      set->values[columns->samples] =
          round_with_carry(signed_count(set->profile, metric, trace), &columns->count_carry);
  }
  return point_at_values(set, message);
}

bool pprof_arc_values(PprofColumnSet *set, const Arc *arc, Pprof__Sample *message) {
  memset(set->values, 0, set->count * sizeof *set->values);
  set->values[set->calls] = arc->calls;
  return point_at_values(set, message);
}
