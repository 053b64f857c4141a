#include "cli/load.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/read.h"
#include "read/runs.h"
#include "symbol/binding.h"
#include "transform/heap_rates.h"
#include "transform/merge.h"

#include <errno.h>
#include <sys/stat.h>

#define DEFAULT_EXECUTABLE "a.out"

typedef struct {
  const Options *options;
  const Module *program;
  const char *metric; /* or NULL for each profile's own */
  bool binds_each;    /* every file must be of the program; a run may hold other programs too */
  bool needs_times;
} Loader;

bool identify_program(const Options *options, Module *program, GError **error) {
  const char *path = options->executable;
  if (!path && !options->has_input_option && !options->records &&
      g_file_test(DEFAULT_EXECUTABLE, G_FILE_TEST_EXISTS))
    path = DEFAULT_EXECUTABLE;
  /* A command that was recorded by its bare name is reported by it too. */
  g_autofree char *command = path && !strchr(path, '/') && !g_file_test(path, G_FILE_TEST_EXISTS)
                                 ? g_find_program_in_path(path)
                                 : NULL;
  g_autoptr(GError) cause = NULL;
  if (command && program_identify(intern(command), program, NULL))
    return true;
  if (!path || program_identify(path, program, &cause))
    return true;
  if (options->mode == &SERVE_MODE && !path[strspn(path, "0123456789")])
    return fail(error, "%s; for a port, write --serve=%s", cause->message, path);
  if (options->mode->shows_functions && !options->what && !g_file_test(path, G_FILE_TEST_EXISTS))
    return fail(error, "%s; for a function or a line, write %s=%s", cause->message,
                options->mode->option, path);
  const char *format = profile_format_of(path);
  if (!format)
    return fail(error, "%s", cause->message);
  if (options->profiles->len > 0 && !options->has_input_option)
    return fail(error,
                "%s is a profile (%s), not an executable; name the executable first, or give each "
                "profile with -i",
                path, format);
  return fail(error, "%s is a profile (%s), not an executable; use -i %s", path, format, path);
}

/* perf puts modifiers behind an event's name, as in "cycles:ppp", which nobody wants to type. */
static Id find_metric(const Profile *profile, const char *name) {
  g_autofree char *event = g_strconcat(name, ":", NULL);
  Id found = profile_find_metric(profile, name);
  for (Id id = 0; found == NO_ID && id < profile->metrics->len; id++)
    if (g_str_has_prefix(profile_metric(profile, id)->name, event))
      found = id;
  return found;
}

static bool choose_metric(const Loader *loader, Profile *profile, GError **error) {
  Id id = loader->metric ? find_metric(profile, loader->metric) : NO_ID;
  if (id != NO_ID && id != profile->metric && !loader->options->metric &&
      loader->options->has_limit)
    note_warning("the gate judges %s, but %s was recorded for %s; record both sides with the same "
                 "options, or choose with --metric",
                 loader->metric, profile_name(profile), profile_shown_metric(profile)->name);
  if (id != NO_ID)
    profile->metric = id;
  if (id != NO_ID || !loader->options->metric)
    return true;
  g_autoptr(GString) names = g_string_new(NULL);
  for (id = 0; id < profile->metrics->len; id++)
    g_string_append_printf(names, "%s%s", id ? ", " : "", profile_metric(profile, id)->name);
  return fail(error, "%s has no metric '%s'; it has %s%s", profile_name(profile), loader->metric,
              names->str,
              g_str_equal(loader->metric, METRIC_WALL) ? ". Use --record --wall to get it" : "");
}

/* perf samples its events side by side, and the first one is no more the whole than any other. */
static void note_other_events(const Profile *profile) {
  g_autoptr(GString) others = g_string_new(NULL);
  for (Id id = 0; id < profile->metrics->len; id++)
    if (id != profile->metric && !profile_metric(profile, id)->is_part_of_another)
      g_string_append_printf(others, "%s%s", others->len ? ", " : "",
                             profile_metric(profile, id)->name);
  if (others->len)
    note_info("showing %s, and leaving out %s; --metric chooses another event",
              profile_shown_metric(profile)->name, others->str);
}

/* Where a bmon.out is of one program alone, that one is as good as named. */
static void require_only_program(Profile *profile) {
  Module *only = NULL;
  for (Id id = 0; id < profile->modules->len; id++) {
    Module *module = profile_module(profile, id);
    if (module->is_program && only)
      return;
    if (module->is_program)
      only = module;
  }
  if (only && profile->processes->len > 0)
    only->is_required = true;
}

static bool check_times(const Profile *profile, const Options *options, GError **error) {
  const Metric *metric = profile_shown_metric(profile);
  if (!metric->has_untimed)
    return true;
  const char *option = options->mode->needs_times ? options->mode->option : "--from and --to";
  for (Id id = 0; id < profile->metrics->len; id++)
    if (metric_has_times(profile_metric(profile, id)))
      return fail(error, "%s has no times of %s for %s; use --metric=%s", profile_name(profile),
                  metric->name, option, profile_metric(profile, id)->name);
  return fail(error,
              "%s has no times of its samples for %s; record it again with this bprof, or with "
              "perf script's time field",
              profile_name(profile), option);
}

static Profile *load_file(const Loader *loader, const char *path, GError **error) {
  g_autoptr(Input) input = input_open(path, error);
  bool keeps_times = loader->options->mode->keeps_times || options_need_times(loader->options);
  g_autoptr(Profile) profile =
      input ? (keeps_times ? read_profile : read_profile_sums)(input, loader->program, error)
            : NULL;
  if (!profile || !choose_metric(loader, profile, error))
    return NULL;
  if (loader->binds_each && !program_bind(profile, loader->program, error))
    return NULL;
  if (loader->needs_times && !check_times(profile, loader->options, error))
    return NULL;
  return g_steal_pointer(&profile);
}

/* A thread leads to its run's start, and a summary of wall time sets aside those that only wait. */
static bool needs_threads(const Options *options, const Profile *profile) {
  return options->mode->keeps_threads || options->thread || options_need_times(options) ||
         g_str_equal(profile_shown_metric(profile)->name, METRIC_WALL);
}

static bool is_all_of_run(const Profile *profile, uint64_t run_id) {
  for (Id id = profile->processes->len; id-- > 0;)
    if (profile_process(profile, id)->run_id != run_id)
      return false;
  return profile->processes->len > 0;
}

static bool are_of_one_run(const Profile *sum, const Profile *next) {
  if (next->processes->len == 0 || sum->format != next->format)
    return false;
  uint64_t run_id = profile_process(next, 0)->run_id;
  return is_all_of_run(next, run_id) && is_all_of_run(sum, run_id);
}

static Profile *sum_files(const Loader *loader, const GPtrArray *paths, GError **error) {
  if (paths->len == 1)
    return load_file(loader, paths->pdata[0], error);
  g_autoptr(Profile) sum = profile_new();
  for (guint i = 0; i < paths->len; i++) {
    note_progress("summing", i, paths->len);
    g_autoptr(Profile) profile = load_file(loader, paths->pdata[i], error);
    if (!profile)
      return NULL;
    match_heap_rates(sum, profile);
    MergeThreads threads =
        needs_threads(loader->options, profile) ? MERGE_KEEP_THREADS : MERGE_JOIN_THREADS;
    if (are_of_one_run(sum, profile))
      merge_part(sum, profile, threads);
    else if (!merge_profile(sum, profile, threads, error))
      return NULL;
  }
  return g_steal_pointer(&sum);
}

static bool add_operand(GPtrArray *paths, const char *operand, const Module *program,
                        GError **error) {
  if (g_str_equal(operand, "-") || !g_file_test(operand, G_FILE_TEST_IS_DIR)) {
    g_ptr_array_add(paths, g_strdup(operand));
    return true;
  }
  GPtrArray *found = find_runs_in(operand, program, error);
  if (found)
    g_ptr_array_extend_and_steal(paths, found);
  return found != NULL;
}

Profile *load_profiles(const Options *options, const Module *program, GError **error) {
  g_autoptr(GPtrArray) paths = options->profiles->len > 0 ? g_ptr_array_new_with_free_func(g_free)
                                                          : find_newest_run(program, error);
  if (!paths)
    return NULL;
  for (guint i = 0; i < options->profiles->len; i++)
    if (!add_operand(paths, options->profiles->pdata[i], program, error))
      return NULL;
  Loader loader = {options, program, options->metric, program && options->profiles->len > 0,
                   options_need_times(options)};
  g_autoptr(Profile) profile = sum_files(&loader, paths, error);
  if (!profile || (program && !loader.binds_each && !program_bind(profile, program, error)))
    return NULL;
  if (!program && !options->records)
    require_only_program(profile);
  if (!options->metric && !mode_is_export(options->mode) &&
      g_strcmp0(profile->format, "perf script") == 0)
    note_other_events(profile);
  return g_steal_pointer(&profile);
}

static bool check_base(const char *name, GError **error) {
  struct stat base, replaced;
  if (g_str_equal(name, "-"))
    return true;
  if (stat(name, &base) != 0)
    return fail(error, "cannot read the base %s: %s; save one with --export=pprof", name,
                g_strerror(errno));
  const char *directory = g_getenv("BPROFDIR");
  g_autofree char *path = g_build_filename(directory ? directory : "", "bmon.out", NULL);
  if (stat(path, &replaced) == 0 && replaced.st_dev == base.st_dev &&
      replaced.st_ino == base.st_ino)
    return fail(error, "--record would replace the base %s; save it first with --export=pprof",
                name);
  return true;
}

bool check_base_before_recording(const Options *options, GError **error) {
  for (guint i = 0; i < options->bases->len; i++)
    if (!check_base(options->bases->pdata[i], error))
      return false;
  return true;
}

Profile *load_base(const Options *options, const Module *program, const Profile *current,
                   GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < options->bases->len; i++)
    if (!add_operand(paths, options->bases->pdata[i], NULL, error))
      return NULL;
  Loader loader = {options, program, profile_shown_metric(current)->name, false, false};
  Profile *base = sum_files(&loader, paths, error);
  if (base && !(program && program_bind(base, program, NULL)))
    require_only_program(base);
  return base;
}
