#include "config.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/output.h"
#include "cli/deliver.h"
#include "cli/help.h"
#include "cli/load.h"
#include "cli/prepare.h"
#include "cli/status_guard.h"
#include "cli/terminal.h"

#include <signal.h>

static bool print_text(const char *text, GError **error) {
  g_autoptr(Output) output = output_open(NULL, error);
  fputs(text, output_stream(output));
  return output_publish(output, error);
}

static bool report(const Options *options, SourceTree *tree, GError **error) {
  g_autoptr(Profile) profile = prepare_profile(options, tree, error);
  return profile && deliver(profile, options, tree, error);
}

static int failure_status(const GError *error) {
  return g_error_matches(error, BPROF_ERROR, STATUS_USAGE) ? STATUS_USAGE : STATUS_FAILURE;
}

static int report_on_profiles(const Options *options, SourceTree *tree, GError **error) {
  /* A closed pipe ends us quietly, and a file size limit gives an error in place of a core. */
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_IGN);
  return report(options, tree, error) ? 0 : failure_status(*error);
}

static bool report_on_recording(Options *options, char *path, SourceTree *tree, GError **error) {
  g_ptr_array_add(options->profiles, path);
  if (options->skips_report)
    note_info("wrote %s", path);
  return options->skips_report || report(options, tree, error);
}

/* The status is the command's, whatever becomes of the report. */
static int record_and_report(Options *options, SourceTree *tree, GError **error) {
  CommandOutcome *outcome = guard_command_status();
  g_autofree char *path = record_command(&options->record, outcome, error);
  if (path)
    report_on_recording(options, path, tree, error);
  return outcome->status;
}

static int attach_and_report(Options *options, SourceTree *tree, GError **error) {
  /* A message that cannot be written must not cost the user the profile. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  g_autofree char *path = record_process(&options->record, error);
  return path && report_on_recording(options, path, tree, error) ? 0 : failure_status(*error);
}

static int run(int argc, char **argv, GError **error) {
  g_auto(Options) options;
  if (!options_parse(&options, argc, argv, error))
    return failure_status(*error);
  if (options.wants_help || options.wants_version)
    return print_text(options.wants_help ? HELP : PACKAGE_STRING "\n", error) ? 0 : STATUS_FAILURE;
  terminal_start(options.is_quiet);
  g_autoptr(SourceTree) tree =
      source_tree_new(strings_of(options.directories), strings_of(options.source_maps), error);
  if (!tree || (options.records && !check_base_before_recording(&options, error)))
    return failure_status(*error);
  if (options.record.pid)
    return attach_and_report(&options, tree, error);
  return options.records ? record_and_report(&options, tree, error)
                         : report_on_profiles(&options, tree, error);
}

int main(int argc, char **argv) {
  g_autoptr(GError) error = NULL;
  int status = run(argc, argv, &error);
  terminal_end_progress();
  if (error)
    print_error(error);
  return status;
}
