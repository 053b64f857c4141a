#include "symbol/symbolize.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/sort.h"
#include "symbol/addresses.h"
#include "symbol/calls.h"
#include "symbol/locations.h"
#include "symbol/machine_code.h"

enum { PROGRESS_STEP = 1024 };

typedef struct {
  Id location;
  Fit fit;
  uint64_t address;
} Placement;

/* What the reader gave for some locations. */
typedef struct {
  bool has_names;
  bool has_lines;
  bool has_offsets; /* rather than ELF addresses */
  bool is_from_perf;
} Given;

typedef struct {
  Profile *profile;
  const SymbolOptions *options;
  Given given;
  CodePass *code;
  CallPass *calls;
  GArray *strays; /* Id of each of perf's locations that has no module */
} Pass;

/* The work on one module. */
typedef struct {
  const Pass *pass;
  Id id;
  Module *module;
  Given given;
  GArray *placements; /* one for each of its locations */
} Job;

static Placement *placement_at(const Job *job, guint index) {
  return &g_array_index(job->placements, Placement, index);
}

static const Location *location_at(const Job *job, guint index) {
  return profile_location(job->pass->profile, placement_at(job, index)->location);
}

/* Lines from pprof stay, and its names are DWARF's, which need not be those of the symbols. */
static bool stands_alone(const Job *job) {
  return job->given.has_lines && !job->given.is_from_perf;
}

/* Returns whether the file can be the one that was profiled. */
static bool place_locations(Job *job, Binary *binary) {
  bool is_identified = module_is_identified(job->module);
  if (stands_alone(job) && !is_identified)
    return true;
  guint counts[FIT_CONTRADICTED + 1] = {0};
  for (guint i = 0; i < job->placements->len; i++) {
    Placement *placement = placement_at(job, i);
    placement->fit =
        fit_address(binary, job->pass->profile, location_at(job, i), &placement->address);
    counts[placement->fit]++;
  }
  guint fitting = counts[FIT_CONFIRMED] ? counts[FIT_CONFIRMED] : counts[FIT_UNCHECKED];
  return is_identified || (counts[FIT_CONTRADICTED] == 0 && counts[FIT_STRANGER] <= fitting);
}

static void adopt_strays(Job *job, Binary *binary) {
  GArray *strays = job->pass->strays;
  for (guint i = strays->len; i-- > 0;) {
    Placement placement = {.location = g_array_index(strays, Id, i), .fit = FIT_CONFIRMED};
    const Location *location = profile_location(job->pass->profile, placement.location);
    if (fit_stray_address(binary, job->pass->profile, location, &placement.address)) {
      g_array_append_val(job->placements, placement);
      g_array_remove_index_fast(strays, i);
    }
  }
}

/* perf's own lines lack directories, and for callers are often those after the call. */
static void choose_frames(Binary *binary, uint64_t address, GArray *frames, Location *location) {
  if (location_has_lines(location) && location->address_kind != ADDRESS_PERF)
    return;
  binary_frames(binary, address, frames);
  Location found = {.frames = (Frame *)frames->data, .frame_count = frames->len};
  bool may_be_misnamed = location->address_kind == ADDRESS_PERF && location->symbol_offset < 0 &&
                         location->frame_count == 1 && !location_has_lines(location);
  if (location->frame_count == 0 || may_be_misnamed || location_has_lines(&found)) {
    location->frames = found.frames;
    location->frame_count = found.frame_count;
  }
}

/* Adds the Id of each to `resolved`, by address. Returns whether any location has lines now. */
static bool resolve_locations(Job *job, Binary *binary, GArray *resolved) {
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  bool has_lines = job->given.has_lines;
  /* In order, so that a unit's tables are searched while they are in the CPU's cache. */
  sort_by_address(job->placements, offsetof(Placement, address));
  for (guint i = 0; i < job->placements->len; i++) {
    if (i % PROGRESS_STEP == 0)
      note_progress("finding lines", i, job->placements->len);
    const Placement *placement = placement_at(job, i);
    if (placement->fit != FIT_UNCHECKED && placement->fit != FIT_CONFIRMED)
      continue;
    Location location = *location_at(job, i);
    choose_frames(binary, placement->address, frames, &location);
    has_lines |= location_has_lines(&location);
    location.module = job->id;
    location.address_kind = ADDRESS_ELF;
    location.address = placement->address;
    location.symbol_offset = 0;
    uint64_t end;
    if (location.frame_count == 0 &&
        !binary_function_bounds(binary, location.address, &location.nameless_start, &end))
      location.nameless_start = 0;
    location_replace(job->pass->profile, placement->location, location);
    g_array_append_val(resolved, placement->location);
  }
  return has_lines;
}

static bool report_trouble(const Job *job, const GError *trouble, GError **error) {
  const Module *module = job->module;
  if (module->state == MODULE_HAS_LINES)
    note_warning("%s lacks some lines, names or inlined calls: %s", module->path, trouble->message);
  else if (module->is_required && job->pass->options->needs_lines)
    return fail(error, "%s has no source lines: %s", module->path, trouble->message);
  else
    note_warning("%s has no source lines: %s", module->path, trouble->message);
  return true;
}

static void read_code(const Job *job, Binary *binary, const GArray *resolved) {
  const Pass *pass = job->pass;
  g_autoptr(Destinations) destinations = destinations_new(binary);
  if (!destinations)
    return;
  code_pass_read_module(pass->code, job->id, binary, destinations, resolved);
  call_pass_read_module(pass->calls, &(OpenModule){pass->profile, job->id, binary, destinations},
                        code_pass_sites(pass->code));
}

/* That a file has debug data is not enough: it may all be that of a static library. */
static bool use_binary(Job *job, Binary *binary, GError **error) {
  Module *module = job->module;
  adopt_strays(job, binary);
  g_autoptr(GArray) resolved = g_array_new(FALSE, FALSE, sizeof(Id));
  bool has_lines = resolve_locations(job, binary, resolved);
  if (resolved->len > 0)
    read_code(job, binary, resolved);
  bool is_sampled = job->placements->len > 0, is_system = module_is_system(module);
  if (job->pass->options->wants_code_lines && (is_sampled || !is_system))
    has_lines |= binary_mark_code_lines(binary);
  bool matters = !is_system && (is_sampled || has_lines || module->is_required);
  if (!is_sampled || is_system)
    has_lines |= binary_has_debug_data(binary);
  module->state = has_lines ? MODULE_HAS_LINES : MODULE_NO_LINES;
  const GError *trouble = binary_trouble(binary);
  return !trouble || !matters || stands_alone(job) || report_trouble(job, trouble, error);
}

static char *describe_absence(const Job *job, const GError *cause) {
  const char *path = job->module->path, *input = profile_label(job->pass->profile);
  if (job->module->state == MODULE_REBUILT)
    return g_strdup_printf("%s was rebuilt after %s was recorded", path, input);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_strdup(cause->message);
  return g_strdup_printf("%s, which %s was recorded from, is missing", path, input);
}

/* Where another tool has named the code, what it left nameless is no loss of ours. */
static bool absence_matters(const Job *job) {
  const Given *all = &job->pass->given;
  if (job->placements->len == 0 || job->given.has_lines)
    return false;
  if (!all->has_names || (job->module->has_bare_addresses && !job->given.has_names))
    return true;
  return job->module->state == MODULE_REBUILT && !module_is_system(job->module) &&
         (job->given.is_from_perf || !all->has_lines);
}

static bool report_absence(const Job *job, const GError *cause, GError **error) {
  g_autofree char *absence = describe_absence(job, cause);
  bool is_rebuilt = job->module->state == MODULE_REBUILT;
  if (job->module->is_required && !stands_alone(job))
    return fail(error, "%s; %s", absence,
                is_rebuilt ? "run it again" : "name the executable ahead of the profile");
  if (absence_matters(job))
    note_warning(
        "%s, so its code has no %s; %s", absence, job->given.has_names ? "lines" : "names or lines",
        is_rebuilt ? "run the program again" : "name the directory of a copy with --debug-dir");
  else if (is_rebuilt && job->module->is_program && job->given.has_lines &&
           job->pass->options->needs_lines)
    note_warning("%s, so times stand on the wrong lines of any source that changed; run it again",
                 absence);
  return true;
}

static bool run_job(Job *job, GError **error) {
  Module *module = job->module;
  /* Neither "[vdso]" nor the list of symbols that a JIT compiler wrote for perf is a binary. */
  if (*module->path == '[' || g_str_has_suffix(module->path, ".map")) {
    module->state = job->given.has_lines ? MODULE_HAS_LINES : MODULE_NO_LINES;
    return true;
  }
  g_autoptr(GError) cause = NULL;
  g_autoptr(Binary) binary =
      binary_open(job->pass->profile, module, job->pass->options, job->given.has_offsets, &cause);
  if (binary && place_locations(job, binary))
    return use_binary(job, binary, error);
  if (binary)
    module->state = MODULE_REBUILT;
  return report_absence(job, cause, error);
}

/* Relative paths that a reader gave are set apart just as those from DWARF are. */
static void qualify_given_paths(const Job *job) {
  SourceFiles files = {.profile = job->pass->profile, .module = job->module};
  if (!job->given.has_lines || !module_has_foreign_paths(job->module))
    return;
  for (guint i = 0; i < job->placements->len; i++)
    source_files_qualify(&files, placement_at(job, i)->location);
}

static void take_stock(Given *given, const Location *location) {
  given->has_names |= location->frame_count > 0;
  given->has_lines |= location_has_lines(location);
  given->is_from_perf |= location->address_kind == ADDRESS_PERF;
  given->has_offsets |= given->is_from_perf || location->address_kind == ADDRESS_FILE_OFFSET;
}

static void share_out_locations(Pass *pass, Job *jobs) {
  for (Id id = 0; id < pass->profile->locations->len; id++) {
    const Location *location = profile_location(pass->profile, id);
    if (location->module != NO_ID) {
      Placement placement = {.location = id};
      g_array_append_val(jobs[location->module].placements, placement);
      take_stock(&jobs[location->module].given, location);
      take_stock(&pass->given, location);
    } else if (location->address_kind == ADDRESS_PERF) {
      g_array_append_val(pass->strays, id);
    }
  }
}

/* Required modules go first, so that an error comes with no warnings before it. The rest is the
 * order in which calls mostly run, which calls.h asks for. */
typedef enum { TURN_REQUIRED, TURN_PROGRAM, TURN_LIBRARY, TURN_SYSTEM, TURN_COUNT } Turn;

static Turn turn_of(const Module *module) {
  return module->is_required        ? TURN_REQUIRED
         : module->is_program       ? TURN_PROGRAM
         : module_is_system(module) ? TURN_SYSTEM
                                    : TURN_LIBRARY;
}

static bool system_lines_are_outranked(const Profile *profile, const SymbolOptions *options) {
  if (!options->outranks_system_lines)
    return false;
  g_autofree bool *outranks = g_new(bool, profile->files->len);
  for (Id id = 0; id < profile->files->len; id++)
    outranks[id] = options->outranks_system_lines(profile_file(profile, id)->path, options->data);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (Id id = 0; profile->files->len > 0 && id < profile->traces->len; id++) {
    if (metric_value(profile_shown_metric(profile), id).weight == 0)
      continue;
    profile_trace_frames(profile, profile_trace(profile, id), frames);
    for (guint i = 0; i < frames->len; i++)
      if (g_array_index(frames, Frame, i).file != NO_ID &&
          outranks[g_array_index(frames, Frame, i).file])
        return true;
  }
  return false;
}

bool symbolize(Profile *profile, const SymbolOptions *asked, GError **error) {
  guint count = profile->modules->len;
  if (count == 0)
    return true;
  g_autoptr(GArray) strays = g_array_new(FALSE, FALSE, sizeof(Id));
  SymbolOptions options = *asked;
  Pass pass = {.profile = profile,
               .options = &options,
               .code = code_pass_new(profile, &options),
               .calls = call_pass_new(profile),
               .strays = strays};
  g_autofree Job *jobs = g_new(Job, count);
  for (Id id = 0; id < count; id++)
    jobs[id] = (Job){.pass = &pass,
                     .id = id,
                     .module = profile_module(profile, id),
                     .placements = g_array_new(FALSE, FALSE, sizeof(Placement))};
  share_out_locations(&pass, jobs);
  bool is_sound = true;
  for (Turn turn = 0; turn < TURN_COUNT; turn++) {
    options.skip_system_lines |= turn == TURN_SYSTEM && system_lines_are_outranked(profile, asked);
    for (Id id = 0; is_sound && id < count; id++)
      if (turn_of(jobs[id].module) == turn)
        is_sound = run_job(&jobs[id], error);
  }
  for (Id id = 0; id < count; id++) {
    qualify_given_paths(&jobs[id]);
    g_array_unref(jobs[id].placements);
  }
  code_pass_finish(pass.code);
  call_pass_finish(pass.calls);
  return is_sound;
}
