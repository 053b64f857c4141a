/* Seeded random profiles, written and read back. */
#include "model/rewrite.h"
#include "read/read.h"
#include "suites.h"
#include "write/exports.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SEEDS = 200, MODULES = 3, FILES = 3, FUNCTIONS = 6, LOCATIONS = 12, SAMPLES = 30 };

typedef bool Export(const Profile *profile, FILE *out, GError **error);

static Id pick(GRand *chance, guint count) {
  return g_rand_int_range(chance, 0, count);
}

static Id pick_or_none(GRand *chance, guint count) {
  return pick(chance, count + 1) - 1;
}

static void add_names(Profile *profile, GRand *chance) {
  const Module modules[MODULES] = {{.path = "/lib/liba.so", .build_id = "00ff"},
                                   {.path = "/my app", .file_size = 7, .code_hash = UINT64_MAX},
                                   {.path = "[vdso]"}};
  const char *const files[FILES] = {"/a.c", "/b c.h", "caf\xe9.c"};
  for (int i = 0; i < MODULES; i++)
    profile_add_module(profile, &modules[i]);
  for (int i = 0; i < FILES; i++)
    profile_add_file(profile, files[i]);
  for (int i = 0; i < FUNCTIONS; i++) {
    g_autofree char *name = g_strdup_printf("f%d(int, char) const", i / 2);
    Function function = {.name = name, .file = pick_or_none(chance, FILES), .line = i};
    profile_add_function(profile, &function);
  }
}

static void add_location(Profile *profile, GRand *chance) {
  Frame frames[3];
  Location location = {.module = pick_or_none(chance, MODULES),
                       .address_kind = ADDRESS_ELF,
                       .address = 1 + pick(chance, 1000),
                       .frame_count = pick(chance, G_N_ELEMENTS(frames) + 1),
                       .frames = frames};
  if (location.module != NO_ID && g_rand_boolean(chance))
    location.address_kind = ADDRESS_FILE_OFFSET;
  for (uint32_t i = 0; i < location.frame_count; i++) {
    Id function = pick(chance, profile->functions->len);
    Id file = pick(chance, 4) ? profile_function(profile, function)->file : pick(chance, FILES);
    frames[i] = (Frame){function, file, file == NO_ID ? 0 : pick(chance, 50)};
  }
  profile_add_location(profile, &location);
}

static Id add_sample(Profile *profile, GRand *chance, bool may_be_base) {
  Id stack[8];
  Thread thread = {.name = "pool 1", .tid = pick(chance, 3), .pid = pick(chance, 2), NO_ID};
  Label labels[] = {{.key = "route", .text = "/x"}, {.key = "bytes", .unit = "B", .number = -4}};
  Trace trace = {.locations = stack,
                 .depth = pick(chance, G_N_ELEMENTS(stack)),
                 .thread = g_rand_boolean(chance) ? profile_add_thread(profile, &thread) : NO_ID,
                 .labels = profile_add_labels(profile, &(LabelSet){pick(chance, 3), labels}),
                 .is_truncated = pick(chance, 5) == 0,
                 .is_base = may_be_base && g_rand_boolean(chance)};
  for (uint32_t i = 0; i < trace.depth; i++)
    stack[i] = pick(chance, profile->locations->len);
  return profile_add_trace(profile, &trace);
}

/* Fractions are eighths, so that sums are exact in any order. */
static void add_metric(Profile *profile, GRand *chance, const char *name, const char *unit) {
  Id id = profile_add_metric(profile, name, unit);
  profile_metric(profile, id)->period = pick(chance, 3) * 1000;
  profile_metric(profile, id)->unsampled = pick(chance, 2) * 12.5;
  enum {
    COUNTS,
    SAMPLED,
    UNCOUNTED,
    HUGE_WEIGHTS,
    SIGNED_FRACTIONS,
    KINDS
  } kind = pick(chance, KINDS);
  for (Id trace = 0; trace < profile->traces->len; trace++) {
    double count = 1 + pick(chance, 9);
    const Value values[KINDS] = {{count, count},
                                 {count * 1000 + pick(chance, 9), count},
                                 {count, 0},
                                 {count * 0x1p44 + 1, count},
                                 {(count - 3.5) / 4, pick(chance, 2)}};
    Value value = values[kind];
    value.weight *= profile_trace(profile, trace)->is_base ? -1 : 1;
    profile_add_value(profile, trace, id, value);
  }
}

static Profile *random_profile(guint32 seed, bool may_have_base) {
  const char *const metrics[][2] = {{"samples", UNIT_COUNT},
                                    {METRIC_CPU, UNIT_NANOSECONDS},
                                    {METRIC_WALL, UNIT_NANOSECONDS},
                                    {"alloc space", "bytes"}};
  g_autoptr(GRand) chance = g_rand_new_with_seed(seed);
  Profile *profile = profile_new();
  add_names(profile, chance);
  for (int i = 0; i < LOCATIONS; i++)
    add_location(profile, chance);
  for (int i = 0; i < SAMPLES; i++)
    add_sample(profile, chance, may_have_base);
  for (guint i = 0, chosen = 1 + pick(chance, 15); i < G_N_ELEMENTS(metrics); i++)
    if (chosen & 1 << i)
      add_metric(profile, chance, metrics[i][0], metrics[i][1]);
  profile->metric = pick(chance, profile->metrics->len);
  profile->duration_ns = profile->start_ns = seed;
  profile_add_comment(profile, "#kept");
  profile_name_unknown_code(profile);
  return profile;
}

static const char *path_of(const Profile *profile, Id file) {
  return file == NO_ID ? "-" : profile_file(profile, file)->path;
}

static void describe_location(const Profile *profile, const Location *location, GString *text) {
  if (location->module != NO_ID) {
    const Module *module = profile_module(profile, location->module);
    g_string_append_printf(text, " %s %s %" PRIu64, module->path, module->build_id ?: "-",
                           module->code_hash);
  }
  g_string_append_printf(text, " %d:%" PRIx64, location->address_kind, location->address);
  for (const Frame *frame = location->frames; frame < location->frames + location->frame_count;
       frame++) {
    const Function *function = profile_function(profile, frame->function);
    g_string_append_printf(text, " (%s %d %s %s:%u)", function->name, function->is_unnamed,
                           path_of(profile, function->file), path_of(profile, frame->file),
                           frame->line);
  }
}

static void describe_sample(const Profile *profile, Id id, GString *text) {
  const Trace *trace = profile_trace(profile, id);
  g_string_append_printf(text, "\n%d %d", trace->is_base, trace->is_truncated);
  for (Id metric = 0; metric < profile->metrics->len; metric++) {
    Value value = metric_value(profile_metric(profile, metric), id);
    g_string_append_printf(text, " %.17g/%.17g", value.weight, value.samples);
  }
  if (trace->thread != NO_ID) {
    const Thread *thread = profile_thread(profile, trace->thread);
    g_string_append_printf(text, " %s %u %u", thread->name, thread->pid, thread->tid);
  }
  const LabelSet *set = trace->labels == NO_ID ? NULL : profile_labels(profile, trace->labels);
  for (uint32_t i = 0; set && i < set->count; i++)
    g_string_append_printf(text, " %s=%s %" PRId64 " %s", set->labels[i].key,
                           set->labels[i].text ?: "-", set->labels[i].number,
                           set->labels[i].unit ?: "-");
  for (uint32_t i = 0; i < trace->depth; i++)
    describe_location(profile, profile_location(profile, trace->locations[i]), text);
}

/* All that a pprof file must keep, a line for each sample. */
static GStrv describe(const Profile *profile) {
  g_autoptr(GString) text = g_string_new(profile_shown_metric(profile)->name);
  g_string_append_printf(text, " %" PRId64 " %" PRId64, profile->start_ns, profile->duration_ns);
  for (guint i = 0; i < profile->comments->len; i++)
    g_string_append(text, profile->comments->pdata[i]);
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *metric = profile_metric(profile, id);
    g_string_append_printf(text, " %s/%s %" PRIu64 " %g", metric->name, metric->unit,
                           metric->period, metric->unsampled);
  }
  for (Id id = 0; id < profile->traces->len; id++)
    describe_sample(profile, id, text);
  return g_strsplit(text->str, "\n", -1);
}

static GBytes *exported(const Profile *profile, Export *export) {
  char *bytes;
  size_t size;
  FILE *out = open_memstream(&bytes, &size);
  ck_assert(export(profile, out, NULL));
  fclose(out);
  return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static Profile *read_start(GBytes *bytes, size_t size, GError **error) {
  g_autoptr(Input) input = input_from_bytes("saved", g_bytes_get_data(bytes, NULL), size);
  return read_profile(input, NULL, error);
}

static Profile *round_trip(const Profile *profile, Export *export) {
  g_autoptr(GBytes) bytes = exported(profile, export);
  g_autoptr(GError) error = NULL;
  Profile *copy = read_start(bytes, g_bytes_get_size(bytes), &error);
  ck_assert_msg(copy, "%s", error->message);
  profile_name_unknown_code(copy);
  return copy;
}

START_TEST(pprof_keeps_everything) {
  for (guint32 seed = 0; seed < SEEDS; seed++) {
    g_autoptr(Profile) profile = random_profile(seed, seed % 3 == 0);
    g_autoptr(Profile) copy = round_trip(profile, write_pprof_uncompressed);
    g_auto(GStrv) before = describe(profile);
    g_auto(GStrv) after = describe(copy);
    ck_assert_uint_eq(g_strv_length(after), g_strv_length(before));
    for (guint i = 0; before[i]; i++)
      ck_assert_msg(g_str_equal(before[i], after[i]), "seed %u:\n%s\n%s", seed, before[i],
                    after[i]);
  }
}
END_TEST

static double self_weight(const Profile *profile, const char *name) {
  double sum = 0;
  for (Id id = 0; id < profile->traces->len; id++) {
    const Location *leaf = profile_location(profile, profile_trace(profile, id)->locations[0]);
    if (profile_function(profile, leaf->frames[0].function)->name == name)
      sum += metric_value(profile_shown_metric(profile), id).weight;
  }
  return sum;
}

START_TEST(folded_stacks_keep_each_functions_weight) {
  for (guint32 seed = 0; seed < SEEDS; seed++) {
    g_autoptr(Profile) profile = random_profile(seed, false);
    g_autoptr(Profile) copy = round_trip(profile, write_folded);
    for (Id id = 0; id < profile->functions->len; id++) {
      const char *name = profile_function(profile, id)->name;
      ck_assert_double_eq(self_weight(copy, name), self_weight(profile, name));
    }
  }
}
END_TEST

START_TEST(pprof_cut_at_any_byte_is_an_error) {
  g_autoptr(Profile) profile = random_profile(1, true);
  g_autoptr(GBytes) bytes = exported(profile, write_pprof_uncompressed);
  for (size_t size = 0; size < g_bytes_get_size(bytes); size++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) part = read_start(bytes, size, &error);
    ck_assert_msg(!part && g_str_has_prefix(error->message, "saved "), "%zu bytes", size);
  }
}
END_TEST

UNIT_SUITE("round trips", pprof_keeps_everything, folded_stacks_keep_each_functions_weight,
           pprof_cut_at_any_byte_is_an_error)
