#include "read/pprof.h"

#include "base/errors.h"
#include "base/notes.h"
#include "format/pprof_extras.h"
#include "read/bounds.h"
#include "read/pprof_reader.h"

static bool visit_strings(const Pprof__Profile *run, void *data, G_GNUC_UNUSED GError **error) {
  PprofReader *reader = data;
  for (size_t i = 0; i < run->n_string_table; i++)
    g_ptr_array_add(reader->strings, (void *)intern(run->string_table[i]));
  return true;
}

static void add_comment(PprofReader *reader, const char *comment) {
  if (!comment || !g_hash_table_add(reader->comments, (void *)comment))
    return;
  g_auto(GStrv) words = remark_parse(comment);
  if (words)
    pprof_add_remark(reader, words);
  else
    profile_add_comment(reader->profile, comment);
}

static PprofType type_of(PprofReader *reader, const Pprof__ValueType *type) {
  return (PprofType){pprof_string(reader, type->type), pprof_string(reader, type->unit)};
}

static bool visit_settings(const Pprof__Profile *run, void *data, GError **error) {
  PprofReader *reader = data;
  if (reader->types->len + run->n_sample_type > MAX_PPROF_TYPES)
    return fail(error, "%s has more than the limit of %d sample types; record fewer events",
                input_name(reader->input), MAX_PPROF_TYPES);
  for (size_t i = 0; i < run->n_sample_type; i++) {
    PprofType type = type_of(reader, run->sample_type[i]);
    g_array_append_val(reader->types, type);
  }
  for (size_t i = 0; i < run->n_comment; i++)
    add_comment(reader, pprof_string(reader, run->comment[i]));
  if (run->period_type)
    reader->period_type = type_of(reader, run->period_type);
  reader->period = run->period ?: reader->period;
  reader->default_type = pprof_string(reader, run->default_sample_type) ?: reader->default_type;
  reader->drop_pattern = pprof_string(reader, run->drop_frames) ?: reader->drop_pattern;
  reader->keep_pattern = pprof_string(reader, run->keep_frames) ?: reader->keep_pattern;
  reader->profile->start_ns = MAX(run->time_nanos, 0) ?: reader->profile->start_ns;
  reader->profile->duration_ns = MAX(run->duration_nanos, 0) ?: reader->profile->duration_ns;
  return true;
}

/* Raw, as names need not be UTF-8; and with a bound on what one hostile match can cost. */
static GRegex *whole_name_regex(const char *pattern) {
  g_autofree char *anchored = g_strdup_printf("(*LIMIT_MATCH=100000)^(?:%s)$", pattern);
  return g_regex_new(anchored, G_REGEX_RAW, 0, NULL);
}

static void compile_frame_filters(PprofReader *reader) {
  if (!reader->drop_pattern)
    return;
  reader->drop_frames = whole_name_regex(reader->drop_pattern);
  reader->keep_frames = reader->keep_pattern ? whole_name_regex(reader->keep_pattern) : NULL;
  if (reader->drop_frames && (reader->keep_frames || !reader->keep_pattern))
    return;
  g_clear_pointer(&reader->drop_frames, g_regex_unref);
  note_warning("%s: drop_frames or keep_frames is not a regular expression; all frames are kept",
               input_name(reader->input));
}

static bool visit(PprofReader *reader, PprofRuns *runs, PprofKind kind, PprofVisit *visit_run,
                  GError **error) {
  if (!pprof_runs_visit(runs, kind, visit_run, reader, error))
    return false;
  return !reader->has_bad_string || pprof_corrupt(reader->input, "a string is missing", error);
}

/* Other tools and release 1.0.0 keep addresses as sampled, and do not say which are of a clock. */
static void find_corrections(const PprofReader *reader) {
  Profile *profile = reader->profile;
  const GPtrArray *remarks = pprof_remarks(reader, REMARK_CORRECTED, NULL, NULL);
  if (remarks)
    profile->corrections_made =
        g_ascii_strtoull(((char **)remarks->pdata[0])[1], NULL, 10) & ALL_CORRECTIONS;
  profile->corrections_barred = ALL_CORRECTIONS & ~profile->corrections_made;
  if (profile->functions->len == 0)
    profile->corrections_barred &= ~CORRECTION_FRAMES;
}

static bool decode(PprofReader *reader, PprofRuns *runs, GError **error) {
  if (!visit(reader, runs, PPROF_STRINGS, visit_strings, error))
    return false;
  if (reader->strings->len == 0 || pprof_string(reader, 0))
    return pprof_corrupt(reader->input, "it has no string table that begins with \"\"", error);
  if (!visit(reader, runs, PPROF_SETTINGS, visit_settings, error) ||
      !pprof_add_metrics(reader, error))
    return false;
  compile_frame_filters(reader);
  reader->profile->has_stacks = !pprof_remarks(reader, REMARK_NO_STACKS, NULL, NULL);
  if (!visit(reader, runs, PPROF_MAPPINGS, pprof_visit_mappings, error) ||
      !visit(reader, runs, PPROF_FUNCTIONS, pprof_visit_functions, error) ||
      !visit(reader, runs, PPROF_LOCATIONS, pprof_visit_locations, error) ||
      !visit(reader, runs, PPROF_SAMPLES, pprof_visit_samples, error))
    return false;
  pprof_finish_metrics(reader);
  find_corrections(reader);
  return true;
}

static void reader_clear(PprofReader *reader) {
  GArray *arrays[] = {reader->types, reader->columns, reader->mappings, reader->functions,
                      reader->locations};
  for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
    g_array_unref(arrays[i]);
  g_ptr_array_unref(reader->strings);
  g_hash_table_unref(reader->comments);
  g_hash_table_unref(reader->remarks);
  g_clear_pointer(&reader->drop_frames, g_regex_unref);
  g_clear_pointer(&reader->keep_frames, g_regex_unref);
  id_map_clear(&reader->mapping_ids);
  id_map_clear(&reader->function_ids);
  id_map_clear(&reader->location_ids);
}

bool read_pprof(Input *input, Profile *profile, GError **error) {
  g_autoptr(PprofRuns) runs = pprof_split(input, error);
  if (!runs)
    return false;
  PprofReader reader = {
      .input = input,
      .profile = profile,
      .strings = g_ptr_array_new(),
      .types = g_array_new(FALSE, FALSE, sizeof(PprofType)),
      .comments = g_hash_table_new(NULL, NULL),
      .remarks =
          g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref),
      .columns = g_array_new(FALSE, FALSE, sizeof(PprofColumns)),
      .mappings = g_array_new(FALSE, FALSE, sizeof(PprofMapping)),
      .functions = g_array_new(FALSE, FALSE, sizeof(PprofFunction)),
      .locations = g_array_new(FALSE, FALSE, sizeof(PprofLocation)),
      .mapping_ids = id_map_new(),
      .function_ids = id_map_new(),
      .location_ids = id_map_new(),
  };
  bool is_good = decode(&reader, runs, error);
  reader_clear(&reader);
  return is_good;
}
