#include "exercise.h"

#include "model/rewrite.h"
#include "read/read.h"
#include "report/views.h"
#include "symbol/demangle.h"
#include "symbol/symbolize.h"
#include "transform/canonical.h"
#include "transform/merge.h"
#include "transform/thin.h"
#include "write/exports.h"

#include <math.h>
#include <stdlib.h>

typedef bool Export(const Profile *profile, FILE *out, GError **error);

static Profile *read_bytes(const void *bytes, size_t size, const Module *program, GError **error) {
  g_autoptr(Input) input = input_from_bytes("input", bytes, size);
  return read_profile(input, program, error);
}

static double sum_of(const Profile *profile, double *absolute) {
  double sum = 0;
  for (Id id = 0; id < profile->traces->len; id++) {
    double weight = metric_value(profile_shown_metric(profile), id).weight;
    sum += weight;
    *absolute += fabs(weight);
  }
  return sum;
}

static void check_round_trip(const Profile *profile, Export *export) {
  char *bytes;
  size_t size;
  FILE *out = open_memstream(&bytes, &size);
  bool is_written = export(profile, out, NULL);
  fclose(out);
  if (is_written && size > 0) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) copy = read_bytes(bytes, size, NULL, &error);
    g_assert_no_error(error);
    double absolute = 0, difference = sum_of(profile, &absolute) - sum_of(copy, &absolute);
    g_assert_cmpfloat(fabs(difference), <=, 1e-9 * (absolute + profile->traces->len));
  }
  free(bytes);
}

static void show_every_way(const Profile *profile) {
  static FILE *nowhere;
  nowhere = nowhere ?: fopen("/dev/null", "w");
  View *const views[] = {print_lines, print_flat, print_graph, print_stacks, print_info,
                         json_lines,  json_flat,  json_graph,  json_stacks,  json_info};
  for (size_t i = 0; i < G_N_ELEMENTS(views); i++)
    views[i](profile, &(ViewOptions){.rows = 3, .screen = {.width = 80}}, nowhere);
  Export *const exports[] = {write_folded, write_callgrind, write_dot, write_bmon};
  for (size_t i = 0; i < G_N_ELEMENTS(exports); i++)
    exports[i](profile, nowhere, NULL);
  check_round_trip(profile, write_pprof_uncompressed);
}

/* With the profile as its own base. */
static void transform_and_show(const Profile *profile) {
  g_autoptr(Profile) difference = profile_new();
  g_assert_true(merge_profile(difference, profile, MERGE_JOIN_THREADS, NULL));
  make_stacks_canonical(difference, FOLD_FUNCTIONS);
  thin_samples(difference, 3);
  g_assert_true(merge_base(difference, profile, NULL));
  show_every_way(difference);
}

int exercise(const char *format, const Module *program, const uint8_t *data, size_t size) {
  g_log_set_always_fatal(G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL);
  g_autoptr(GError) error = NULL;
  g_autoptr(Profile) profile = read_bytes(data, size, program, &error);
  g_assert_true(!profile != !error);
  if (!profile || !g_str_equal(profile->format, format))
    return 0;
  demangle_functions(profile);
  profile_name_unknown_code(profile);
  /* The views cost far more than the reader, so each input gets only one half of them. */
  if (size % 2)
    transform_and_show(profile);
  else
    show_every_way(profile);
  return 0;
}
