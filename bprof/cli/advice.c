#include "cli/advice.h"

#include "analyze/losses.h"
#include "analyze/noise.h"
#include "analyze/recording.h"
#include "analyze/units.h"
#include "base/errors.h"
#include "base/notes.h"
#include "base/text.h"
#include "record/executable.h"
#include "source/project.h"

enum { FEW_SAMPLES = 10 };

static const double PACED_SHARE = 0.2;

/* A program that waited this long, and for nine tenths of its life, is one for --wall. */
static const double LONG_WAIT_NS = 50e6;

static bool mostly_waited(const Profile *profile, const Recording *recording) {
  return profile_find_metric(profile, METRIC_WALL) == NO_ID &&
         recording->elapsed_ns > LONG_WAIT_NS && recording->elapsed_ns > 10 * recording->cpu_ns;
}

/* Time that went unsampled is no reason to think that the program was idle or brief. */
static const char *remedy_for_few_samples(const Profile *profile, const Recording *recording) {
  g_autofree char *alert = loss_alert(profile);
  if (recording->paused_ns > recording->cpu_ns)
    return "sampling was paused, so call bmon_resume() or unset BPROF_PAUSED";
  if (alert)
    return "its time was not sampled, for the causes that --info lists";
  if (mostly_waited(profile, recording))
    return "it mostly waited, which --wall shows, with bprof --record or --attach";
  return "give it more work, or sample faster with bprof --record --hz=10000 or BPROF_HZ";
}

static void warn_of_short_run(const Profile *profile, const char *count, double samples) {
  Recording recording = recording_of(profile);
  g_autofree char *cpu = format_time(recording.cpu_ns);
  g_autofree char *elapsed = format_time(recording.elapsed_ns);
  note_warning("%s has %s sample%s: the program used %s of CPU time in %s; %s",
               profile_name(profile), count, plural(samples), cpu, elapsed,
               remedy_for_few_samples(profile, &recording));
}

/* No rate and no longer run makes a program have an event. */
static void warn_of_rare_event(const Profile *profile, const char *count, double samples) {
  g_autofree char *alert = loss_alert(profile);
  note_warning("%s has %s sample%s of %s: %s; --metric=cpu shows its time", profile_name(profile),
               count, plural(samples), profile_shown_metric(profile)->name,
               alert     ? "some were not sampled, for the causes that --info lists"
               : samples ? "the program had few"
                         : "the program had none");
}

static void warn_of_few_samples(const Profile *profile, double samples) {
  g_autofree char *count = samples ? g_strdup_printf("only %.0f", samples) : g_strdup("no");
  if (metric_is_time(profile_shown_metric(profile)))
    warn_of_short_run(profile, count, samples);
  else
    warn_of_rare_event(profile, count, samples);
}

/* The vDSO holds little but the wall clocks. A program that keeps reading them paces itself by the
 * same time that paces the kernel's tick. */
static double share_of_reading_clocks(const Profile *profile, const Metric *cpu) {
  double reading = 0, all = 0;
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    Id module = profile_location(profile, trace->locations[0])->module;
    double weight = trace->is_base ? 0 : metric_value(cpu, id).weight;
    all += weight;
    if (module != NO_ID && trace->activity == ACTIVITY_RUNNING &&
        g_str_equal(profile_module(profile, module)->path, "[vdso]"))
      reading += weight;
  }
  return all > 0 ? reading / all : 0;
}

void warn_if_in_step(const Profile *profile) {
  Recording recording = recording_of(profile);
  const Metric *metric = profile_shown_metric(profile);
  if (profile->processes->len == 0 || recording.uses_perf_clock || recording.has_copied_stacks ||
      recording.cpu_ns < LONG_WAIT_NS || !metric_holds_cpu_time(metric) ||
      share_of_reading_clocks(profile, metric) < PACED_SHARE)
    return;
  note_warning("the split between lines is unreliable: the program paces itself by the clock, and "
               "samples came only on the kernel's tick, which may be in step with it; %s",
               recording.perf_was_refused
                   ? "allow perf_event_open, as with sudo sysctl kernel.perf_event_paranoid=2"
                   : "sample at 1000 Hz, with bprof --record or BPROF_HZ=1000");
}

static void warn_of_empty_filters(const Profile *profile, const Options *options) {
  const char *given[] = {options->focus.pattern ? "--focus" : NULL,
                         options->ignore.pattern ? "--ignore" : NULL,
                         options->thread ? "--thread" : NULL};
  g_autoptr(GString) filters = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(given); i++)
    if (given[i])
      g_string_append_printf(filters, "%s%s", filters->len ? " and " : "", given[i]);
  note_warning("no sample of %s passes %s; --flat lists the functions, --lines the lines, and "
               "--info the threads",
               profile_name(profile), filters->str);
}

void warn_if_empty(const Profile *profile, const Options *options) {
  Tally total = {0};
  bool has_weight = false;
  for (Id id = 0; id < profile->traces->len; id++) {
    Tally tally = tally_of_trace(profile, id);
    tally_add(&total, &tally);
    has_weight |= !tally_is_empty(&tally);
  }
  if (options_filter_stacks(options) || options->thread) {
    if (!has_weight)
      warn_of_empty_filters(profile, options);
  } else if (noise_of(profile).heap_period && profile->processes->len > 0) {
    if (total.samples < FEW_SAMPLES && profile_shown_metric(profile)->period > 1)
      note_warning("%s has only %.0f sample%s of %s; record it with --heap=1 to count every block",
                   profile_name(profile), total.samples, plural(total.samples),
                   profile_shown_metric(profile)->name);
  } else if (profile->processes->len > 0 && total.samples < FEW_SAMPLES) {
    warn_of_few_samples(profile, total.samples);
  } else if (!has_weight) {
    note_warning("%s has no samples of %s; the tool that wrote it saw none%s",
                 profile_name(profile), profile_shown_metric(profile)->name,
                 profile->metrics->len > 1 ? ", but another --metric may have some" : "");
  }
}

static bool is_system_path(const char *path) {
  return g_str_has_prefix(path, "/usr/include/") || g_str_has_prefix(path, "/usr/lib/") ||
         g_str_has_prefix(path, "/rustc/");
}

/* A source that is on this machine beats one that is not, and either beats a system header. */
static int example_rank(const File *file) {
  return (is_system_path(file->path) ? 0 : 2) + file->is_found;
}

/* The likeliest file to be one of the program's own sources, or NULL. */
static const File *example_source(const Profile *profile) {
  const File *best = NULL;
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    const Module *module =
        location->module == NO_ID ? NULL : profile_module(profile, location->module);
    for (uint32_t i = 0; i < location->frame_count; i++) {
      const File *file = location->frames[i].file == NO_ID
                             ? NULL
                             : profile_file(profile, location->frames[i].file);
      bool counts = file && (file->is_found || !module || module->is_program);
      if (counts && (!best || example_rank(file) > example_rank(best)))
        best = file;
    }
  }
  return best;
}

/* A shell, an interpreter or a tool: nobody wants to be told to recompile it. */
static bool is_system_program(const Module *module) {
  static const char *const PLACES[] = {"/bin/",      "/sbin/",    "/usr/bin/",
                                       "/usr/sbin/", "/usr/lib/", "/usr/libexec/"};
  for (size_t i = 0; i < G_N_ELEMENTS(PLACES); i++)
    if (g_str_has_prefix(module->path, PLACES[i]))
      return true;
  return false;
}

static int program_rank(const Module *module) {
  return (is_system_program(module) ? 0 : 2) + (module->state == MODULE_HAS_LINES);
}

static const Module *main_program(const Profile *profile) {
  const Module *best = NULL;
  for (Id id = 0; id < profile->modules->len; id++) {
    const Module *module = profile_module(profile, id);
    if (module->is_required)
      return module;
    if (module->is_program && (!best || program_rank(module) > program_rank(best)))
      best = module;
  }
  return best;
}

/* Rust's standard library brings debug data of its own into a program that has none. */
static bool lacks_own_lines(const Module *program, const File *example) {
  return program && !(example && example->is_found) &&
         (program->state == MODULE_NO_LINES || (program->state == MODULE_HAS_LINES && example &&
                                                g_str_has_prefix(example->path, "/rustc/")));
}

/* Its unwind data goes with its debug data. */
static bool is_stripped_go(const Module *program) {
  return program && program->state == MODULE_NO_LINES &&
         executable_kind(program->path) == EXECUTABLE_GO;
}

#define STRIPPED_GO                                                                                \
  "%s is a Go program without debug data, and so has no lines and no callers; "                    \
  "build it without -ldflags='-s -w', and do not strip it"

void advise_debug_build(const Profile *profile) {
  const Module *program = main_program(profile);
  if (profile->processes->len > 0 && is_stripped_go(program))
    note_info(STRIPPED_GO, program->path);
  else if (profile->processes->len > 0 && lacks_own_lines(program, example_source(profile)) &&
           !is_system_program(program))
    note_info("%s has no debug data, and so no lines; %s and do not strip it", program->path,
              debug_build_advice(program->path));
}

bool explain_no_sources(const Profile *profile, GError **error) {
  const Module *program = main_program(profile);
  const File *example = example_source(profile);
  const char *name = program ? program->path : profile_name(profile);
  bool lacks_lines = lacks_own_lines(program, example);
  if (lacks_lines && is_stripped_go(program))
    return fail(error, STRIPPED_GO, name);
  if (lacks_lines && is_system_program(program))
    return fail(error,
                "none of your sources had code in this run of %s, so there is nothing to annotate; "
                "--flat shows its functions",
                name);
  if (lacks_lines)
    return fail(error,
                "%s has no debug data; %s and do not strip it, or name its debug "
                "file's directory with --debug-dir. --flat works without",
                name, debug_build_advice(name));
  if (g_strcmp0(profile->format, "folded") == 0)
    return fail(error,
                "%s has no source lines, as folded stacks hold names alone; use --flat, --graph or "
                "--stacks",
                profile_name(profile));
  if (!example && (!program || program->state != MODULE_HAS_LINES))
    return fail(error, "%s has no source lines; name its executable, or use --flat or --stacks",
                profile_name(profile));
  if (!example)
    return fail(error, "no source of %s is under the current directory; name theirs with -d", name);
  g_autofree char *directory = g_path_get_dirname(example->path);
  if (example->is_found)
    return fail(error,
                "no source of %s is under the current directory or a -d one; they are in %s, "
                "so try -d %s",
                name, directory, directory);
  return fail(error,
              "the sources of %s are missing, such as %s; if they moved, use --source-map=%s=NEW "
              "and -d NEW",
              name, example->path, directory);
}
