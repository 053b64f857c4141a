#include "cli/load.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/read.h"
#include "read/runs.h"
#include "symbol/binding.h"
#include "transform/filter.h"
#include "transform/merge.h"

#include <errno.h>
#include <sys/stat.h>

#define DEFAULT_EXECUTABLE "a.out"

typedef struct {
  const Options *options;
  const Module *program;
  const char *metric; /* or NULL for each profile's own */
  bool binds_each;    /* every file must be of the program; a run may hold other programs too */
} Loader;

bool identify_program(const Options *options, Module *program, GError **error) {
  const char *path = options->executable;
  if (!path && !options->has_input_option && !options->records &&
      g_file_test(DEFAULT_EXECUTABLE, G_FILE_TEST_EXISTS))
    path = DEFAULT_EXECUTABLE;
  g_autoptr(GError) cause = NULL;
  if (!path || program_identify(path, program, &cause))
    return true;
  if (options->mode == &SERVE_MODE && !path[strspn(path, "0123456789")])
    return fail(error, "%s; for a port, write --serve=%s", cause->message, path);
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

static Profile *load_file(const Loader *loader, const char *path, GError **error) {
  g_autoptr(Input) input = input_open(path, error);
  g_autoptr(Profile) profile = input ? read_profile(input, loader->program, error) : NULL;
  if (!profile || !choose_metric(loader, profile, error))
    return NULL;
  if (loader->binds_each && !program_bind(profile, loader->program, error))
    return NULL;
  if (loader->options->thread)
    filter_threads(profile, loader->options->thread);
  return g_steal_pointer(&profile);
}

static Profile *sum_files(const Loader *loader, const GPtrArray *paths, GError **error) {
  if (paths->len == 1)
    return load_file(loader, paths->pdata[0], error);
  MergeThreads threads =
      loader->options->mode->keeps_threads ? MERGE_KEEP_THREADS : MERGE_JOIN_THREADS;
  g_autoptr(Profile) sum = profile_new();
  for (guint i = 0; i < paths->len; i++) {
    note_progress("summing", i, paths->len);
    g_autoptr(Profile) profile = load_file(loader, paths->pdata[i], error);
    if (!profile || !merge_profile(sum, profile, threads, error))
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
  Loader loader = {options, program, options->metric, program && options->profiles->len > 0};
  g_autoptr(Profile) profile = sum_files(&loader, paths, error);
  if (!profile || (program && !loader.binds_each && !program_bind(profile, program, error)))
    return NULL;
  if (!program && !options->records)
    require_only_program(profile);
  return g_steal_pointer(&profile);
}

bool check_base_before_recording(const Options *options, GError **error) {
  struct stat base, replaced;
  if (!options->base || g_str_equal(options->base, "-"))
    return true;
  if (stat(options->base, &base) != 0)
    return fail(error, "cannot read the base %s: %s; save one with --export=pprof", options->base,
                g_strerror(errno));
  const char *directory = g_getenv("BPROFDIR");
  g_autofree char *path = g_build_filename(directory ? directory : "", "bmon.out", NULL);
  if (stat(path, &replaced) == 0 && replaced.st_dev == base.st_dev &&
      replaced.st_ino == base.st_ino)
    return fail(error, "--record would replace the base %s; save it first with --export=pprof",
                options->base);
  return true;
}

Profile *load_base(const Options *options, const Module *program, const Profile *current,
                   GError **error) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  if (!add_operand(paths, options->base, NULL, error))
    return NULL;
  Loader loader = {options, program, profile_shown_metric(current)->name, false};
  Profile *base = sum_files(&loader, paths, error);
  if (base && !(program && program_bind(base, program, NULL)))
    require_only_program(base);
  return base;
}
