#include "cli/deliver.h"

#include "analyze/choice.h"
#include "analyze/losses.h"
#include "base/errors.h"
#include "base/notes.h"
#include "base/output.h"
#include "cli/advice.h"
#include "cli/terminal.h"
#include "report/cells.h"
#include "report/summary.h"
#include "web/viewer.h"

#include <sys/stat.h>
#include <unistd.h>

/* Text for people starts with it. With no `out` for such text, it is a warning. */
static void alert_of_losses(const Profile *profile, FILE *out) {
  g_autofree char *alert = loss_alert(profile);
  if (!alert)
    return;
  terminal_end_progress();
  Screen screen = out ? screen_of(out) : (Screen){0};
  if (out)
    print_prose(&screen, out, "%s.", alert);
  else
    note_warning("%s", alert);
}

static bool deliver_copies(const Profile *profile, const Options *options, const SourceTree *tree,
                           GError **error) {
  alert_of_losses(profile, options->is_quiet ? NULL : stderr);
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  g_autoptr(GPtrArray) written = annotate(totals, tree, &options->annotate, error);
  if (!written)
    return false;
  g_autoptr(GError) cause = NULL;
  bool has_own = totals_have_own(totals);
  if (written->len == 0 && has_own)
    fail(&cause,
         "wrote no copies, as no sampled source is under the current directory; -d %s writes them "
         "beside the project's sources; add -o DIR to put them elsewhere",
         source_tree_project(tree));
  else if (written->len == 0)
    explain_no_sources(profile, &cause);
  /* A recording is worth a summary even so, as the run may have been long; and a gate a verdict. */
  bool is_failure = cause && !options->records && !options->has_limit;
  if (is_failure && !has_own)
    return fail(error, "%s", cause->message);
  if (cause && !is_failure && !(options->has_limit && options->is_quiet))
    note_warning("%s", cause->message);
  terminal_end_progress();
  ViewOptions view = options->view;
  view.screen = screen_of(stderr);
  if (!options->is_quiet)
    print_summary(totals, written, options->annotate.columns, &view, stderr);
  return !is_failure || fail(error, "%s", cause->message);
}

static bool is_same_file(const struct stat *target, const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && status.st_dev == target->st_dev &&
         status.st_ino == target->st_ino;
}

/* What a report was made from, if -o names that; else NULL. */
static const char *overwritten_input(const Profile *profile, const Options *options) {
  struct stat target;
  if (!options->output || stat(options->output, &target) != 0 || !S_ISREG(target.st_mode))
    return NULL;
  for (Id id = 0; id < profile->files->len; id++)
    if (is_same_file(&target, profile_file(profile, id)->path))
      return "a source file";
  for (Id id = 0; id < profile->modules->len; id++)
    if (is_same_file(&target, profile_module(profile, id)->path))
      return "the profiled code";
  /* Merging runs into one of them loses nothing. */
  for (guint i = 0; !options->mode->keeps_addresses && i < profile->inputs->len; i++)
    if (is_same_file(&target, profile->inputs->pdata[i]))
      return "the profile";
  for (guint i = 0; i < options->bases->len; i++)
    if (is_same_file(&target, options->bases->pdata[i]))
      return "the base";
  return NULL;
}

static GArray *find_functions(const Profile *profile, const Options *options, GError **error) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  return choose_functions(totals, options->what, line_order(totals, &options->view), error);
}

static bool write_report(const Profile *profile, const Options *options, FILE *out,
                         GError **error) {
  const Mode *mode = options->mode;
  bool is_on_screen = isatty(fileno(out));
  if (mode->is_binary && is_on_screen)
    return fail_usage(error, "%s is binary; write it to a file with -o", mode->option);
  g_autoptr(GArray) functions =
      mode->shows_functions ? find_functions(profile, options, error) : NULL;
  if (mode->shows_functions && !functions)
    return false;
  if (is_on_screen)
    terminal_end_progress();
  alert_of_losses(profile, mode_is_export(mode) || options->as_json ? NULL : out);
  if (mode->export)
    return (options->is_uncompressed ? mode->export_uncompressed : mode->export)(profile, out,
                                                                                 error);
  ViewOptions view = options->view;
  view.screen = screen_of(out);
  view.functions = functions;
  (options->as_json ? mode->json : mode->text)(profile, &view, out);
  return true;
}

static bool deliver_file(const Profile *profile, const Options *options, GError **error) {
  if (options->records && !options->output)
    return write_report(profile, options, stderr, error);
  const char *overwritten = overwritten_input(profile, options);
  if (overwritten)
    return fail(error, "-o %s would overwrite %s; choose another name", options->output,
                overwritten);
  g_autoptr(Output) output = output_open(options->output, error);
  return output && write_report(profile, options, output_stream(output), error) &&
         output_publish(output, error);
}

static void announce(FILE *out, unsigned port) {
  terminal_end_progress();
  fprintf(out, "serving at http://localhost:%u\n", port);
  fflush(out);
}

static void announce_on_stdout(unsigned port) {
  announce(stdout, port);
}

static void announce_on_stderr(unsigned port) {
  announce(stderr, port);
}

bool deliver(const Profile *profile, const Options *options, const SourceTree *tree,
             GError **error) {
  if (options->mode == &ANNOTATE_MODE)
    return deliver_copies(profile, options, tree, error);
  if (options->mode == &SERVE_MODE)
    return serve_viewer(profile, options->port,
                        options->records ? announce_on_stderr : announce_on_stdout, error);
  return deliver_file(profile, options, error);
}
