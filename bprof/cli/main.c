#include "config.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/output.h"
#include "cli/combinations.h"
#include "cli/deliver.h"
#include "cli/help.h"
#include "cli/load.h"
#include "cli/prepare.h"
#include "cli/status_guard.h"
#include "cli/terminal.h"
#include "report/verdict.h"

#include <signal.h>

enum { STATUS_REGRESSION = 3 };

static bool print_text(const char *text, GError **error) {
  g_autoptr(Output) output = output_open(NULL, error);
  fputs(text, output_stream(output));
  return output_publish(output, error);
}

static int failure_status(const GError *error) {
  return g_error_matches(error, BPROF_ERROR, STATUS_USAGE) ? STATUS_USAGE : STATUS_FAILURE;
}

static int judge(const Profile *profile, const Options *options, GError **error) {
  Screen screen = screen_of(stderr);
  bool is_regression;
  terminal_end_progress();
  if (!print_verdict(profile, options->limit_percent, &screen, stderr, &is_regression, error))
    return STATUS_FAILURE;
  return is_regression                           ? STATUS_REGRESSION
         : fflush(stderr) != 0 || ferror(stderr) ? STATUS_FAILURE
                                                 : 0;
}

/* Returns the status. */
static int report(const Options *options, SourceTree *tree, GError **error) {
  static Profile *volatile profile; /* it stays until the exit, which is quicker than freeing it */
  profile = prepare_profile(options, tree, error);
  if (!profile || !deliver(profile, options, tree, error))
    return failure_status(*error);
  return options->has_limit ? judge(profile, options, error) : 0;
}

static int report_on_profiles(const Options *options, SourceTree *tree, GError **error) {
  /* A closed pipe ends us quietly, and a file size limit gives an error in place of a core. */
  signal(SIGPIPE, SIG_DFL);
  signal(SIGXFSZ, SIG_IGN);
  return report(options, tree, error);
}

static int report_on_recording(Options *options, char *path, SourceTree *tree, GError **error) {
  g_ptr_array_add(options->profiles, path);
  if (options->skips_report)
    note_info("wrote %s", path);
  return options->skips_report ? 0 : report(options, tree, error);
}

/* The status is the command's, whatever becomes of the report. But a gate that could not judge a
 * command that has succeeded must not pass it, even if bprof crashes. */
static int record_and_report(Options *options, SourceTree *tree, GError **error) {
  CommandOutcome *outcome = guard_command_status();
  g_autofree char *path = record_command(&options->record, outcome, error);
  if (failure_status(*error) == STATUS_USAGE)
    outcome->status = STATUS_USAGE;
  bool is_judged = options->has_limit && outcome->status == 0;
  options->has_limit = is_judged;
  if (is_judged)
    outcome->status = STATUS_FAILURE;
  int status = path ? report_on_recording(options, path, tree, error) : STATUS_FAILURE;
  if (is_judged)
    outcome->status = status;
  return outcome->status;
}

static int attach_and_report(Options *options, SourceTree *tree, GError **error) {
  /* A message that cannot be written must not cost the user the profile. */
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  g_autofree char *path = record_process(&options->record, error);
  return path ? report_on_recording(options, path, tree, error) : failure_status(*error);
}

static int run(int argc, char **argv, GError **error) {
  g_auto(Options) options;
  if (!options_parse(&options, argc, argv, error))
    return failure_status(*error);
  if (options.wants_help || options.wants_version)
    return print_text(options.wants_help ? HELP : PACKAGE_STRING "\n", error) ? 0 : STATUS_FAILURE;
  if (!check_combination(&options, error))
    return failure_status(*error);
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
