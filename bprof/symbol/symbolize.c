#include "symbol/symbolize.h"

#include "base/errors.h"
#include "base/notes.h"
#include "symbol/addresses.h"
#include "symbol/locations.h"

enum { PROGRESS_STEP = 1024 };

typedef struct {
  Id location;
  Fit fit;
  uint64_t address;
} Placement;

/* The work on one module. */
typedef struct {
  Profile *profile;
  const SymbolOptions *options;
  Module *module;
  GArray *placements; /* one for each of its locations */
  bool has_lines;     /* these three tell what the reader gave */
  bool has_nameless;
  bool has_offsets;
} Job;

static Placement *placement_at(const Job *job, guint index) {
  return &g_array_index(job->placements, Placement, index);
}

static void add_to_job(Job *job, Id id) {
  const Location *location = profile_location(job->profile, id);
  Placement placement = {.location = id};
  g_array_append_val(job->placements, placement);
  job->has_lines |= location_has_lines(location);
  job->has_nameless |= location->frame_count == 0;
  job->has_offsets |=
      location->address_kind == ADDRESS_FILE_OFFSET || location->address_kind == ADDRESS_PERF;
}

/* Returns whether the file can be the one that was profiled. */
static bool place_locations(Job *job, Binary *binary) {
  guint counts[FIT_CONTRADICTED + 1] = {0};
  for (guint i = 0; i < job->placements->len; i++) {
    Placement *placement = placement_at(job, i);
    const Location *location = profile_location(job->profile, placement->location);
    /* Lines from pprof stay, and its names are DWARF's, which need not be those of the symbols. */
    if (!job->has_lines || module_is_identified(job->module) ||
        location->address_kind == ADDRESS_PERF)
      placement->fit = fit_address(binary, job->profile, location, &placement->address);
    counts[placement->fit]++;
  }
  if (module_is_identified(job->module))
    return true;
  guint fitting = counts[FIT_CONFIRMED] ? counts[FIT_CONFIRMED] : counts[FIT_UNCHECKED];
  return counts[FIT_CONTRADICTED] == 0 && counts[FIT_STRANGER] <= fitting;
}

/* perf's own lines lack directories, and for callers are often those after the call. */
static bool is_better(const Location *found, const Location *given) {
  if (given->frame_count == 0)
    return true;
  return location_has_lines(found) &&
         (!location_has_lines(given) || given->address_kind == ADDRESS_PERF);
}

static void resolve_locations(Job *job, Binary *binary) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (guint i = 0; i < job->placements->len; i++) {
    if (i % PROGRESS_STEP == 0)
      note_progress("finding lines", i, job->placements->len);
    const Placement *placement = placement_at(job, i);
    if (placement->fit != FIT_UNCHECKED && placement->fit != FIT_CONFIRMED)
      continue;
    const Location *given = profile_location(job->profile, placement->location);
    Location result = *given;
    if (!location_has_lines(given) || given->address_kind == ADDRESS_PERF) {
      binary_frames(binary, placement->address, frames);
      Location found = {.frames = (Frame *)frames->data, .frame_count = frames->len};
      if (is_better(&found, given)) {
        result.frames = found.frames;
        result.frame_count = found.frame_count;
      }
    }
    result.address_kind = ADDRESS_ELF;
    result.address = placement->address;
    result.symbol_offset = 0;
    location_replace(job->profile, placement->location, result);
  }
}

static bool any_location_has_lines(const Job *job) {
  for (guint i = 0; i < job->placements->len; i++)
    if (location_has_lines(profile_location(job->profile, placement_at(job, i)->location)))
      return true;
  return false;
}

/* Debug data may be there for nothing but a static library that was linked in. */
static void use_binary(Job *job, Binary *binary) {
  resolve_locations(job, binary);
  bool is_sampled = job->placements->len > 0, has_marked = false;
  if (job->options->wants_code_lines && (is_sampled || !module_is_system(job->module)))
    has_marked = binary_mark_code_lines(binary);
  bool has_lines =
      has_marked || any_location_has_lines(job) || (!is_sampled && binary_has_debug_data(binary));
  job->module->state = has_lines ? MODULE_HAS_LINES : MODULE_NO_LINES;
  const GError *trouble = binary_trouble(binary);
  if (trouble && !module_is_system(job->module) && !job->has_lines &&
      (is_sampled || has_marked || job->module->is_required))
    note_warning("%s lacks %s: %s", job->module->path,
                 has_lines ? "some lines, names or inlined calls" : "source lines",
                 trouble->message);
}

static char *describe_absence(const Job *job, const GError *cause) {
  const char *path = job->module->path, *input = profile_label(job->profile);
  if (job->module->state == MODULE_REBUILT)
    return g_strdup_printf("%s was rebuilt after %s was recorded", path, input);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_strdup(cause->message);
  return g_strdup_printf("%s, which %s was recorded from, is missing", path, input);
}

static bool report_absence(const Job *job, const GError *cause, GError **error) {
  g_autofree char *absence = describe_absence(job, cause);
  bool is_rebuilt = job->module->state == MODULE_REBUILT;
  if (job->module->is_required && !job->has_lines)
    return fail(error, "%s; %s", absence,
                is_rebuilt ? "run it again" : "name the executable ahead of the profile");
  bool costs_lines = is_rebuilt && job->placements->len > 0 && !module_is_system(job->module);
  if (!job->has_lines && (job->has_nameless || costs_lines))
    note_warning(
        "%s, so its code has no %s; %s", absence, job->has_nameless ? "names or lines" : "lines",
        is_rebuilt ? "run the program again" : "name the directory of a copy with --debug-dir");
  return true;
}

static bool run_job(Job *job, GError **error) {
  Module *module = job->module;
  /* Neither "[vdso]" nor the list of symbols that a JIT compiler wrote for perf is a binary. */
  if (*module->path == '[' || g_str_has_suffix(module->path, ".map")) {
    module->state = job->has_lines ? MODULE_HAS_LINES : MODULE_NO_LINES;
    return true;
  }
  g_autoptr(GError) cause = NULL;
  g_autoptr(Binary) binary =
      binary_open(job->profile, module, job->options, job->has_offsets, &cause);
  if (binary && place_locations(job, binary)) {
    use_binary(job, binary);
    return true;
  }
  if (binary)
    module->state = MODULE_REBUILT;
  return report_absence(job, cause, error);
}

/* Relative paths that a reader gave are set apart just as those from DWARF are. */
static void qualify_given_paths(const Job *job) {
  SourceFiles files = {.profile = job->profile, .module = job->module};
  if (!job->has_lines || !module_has_foreign_paths(job->module))
    return;
  for (guint i = 0; i < job->placements->len; i++)
    source_files_qualify(&files, placement_at(job, i)->location);
}

bool symbolize(Profile *profile, const SymbolOptions *options, GError **error) {
  guint count = profile->modules->len;
  g_autofree Job *jobs = g_new(Job, count);
  for (Id id = 0; id < count; id++)
    jobs[id] = (Job){.profile = profile,
                     .options = options,
                     .module = profile_module(profile, id),
                     .placements = g_array_new(FALSE, FALSE, sizeof(Placement))};
  for (Id id = 0; id < profile->locations->len; id++)
    if (profile_location(profile, id)->module < count)
      add_to_job(&jobs[profile_location(profile, id)->module], id);
  bool is_sound = true;
  for (Id id = 0; id < count; id++) {
    is_sound = is_sound && run_job(&jobs[id], error);
    qualify_given_paths(&jobs[id]);
    g_array_unref(jobs[id].placements);
  }
  return is_sound;
}
