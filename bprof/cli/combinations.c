#include "cli/combinations.h"

#include "base/errors.h"

static bool check_attaching(const Options *options, GError **error) {
  if (options->executable || options->has_input_option || *options->record.command)
    return fail_usage(error, "--attach records a running process, and takes no command or profile");
  if (mode_is_export(options->mode) && (!options->output || g_str_equal(options->output, "-")))
    return fail_usage(error, "--attach reports on standard error, so %s needs -o FILE",
                      options->mode->option);
  return true;
}

static bool check_recording(const Options *options, GError **error) {
  const RecordOptions *record = &options->record;
  if (record->heap_bytes && record->outside)
    return fail_usage(error, "--heap needs libbmon inside the program to see its calls of malloc, "
                             "so it cannot go with --attach, --outside or --event");
  if (record->heap_bytes && !options->records)
    return fail_usage(error,
                      "--heap goes with --record; --metric=alloc_space shows what it recorded");
  if (record->repeats && (record->pid || !options->records))
    return fail_usage(error, "--repeat goes with --record");
  if (record->pid)
    return check_attaching(options, error);
  if (record->duration_ns)
    return fail_usage(error, "--duration goes with --attach; timeout(1) can end a command");
  if (!options->records) {
    if (record->hz || record->wall || options->skips_report)
      return fail_usage(error, "--hz, --wall and --no-report go with --record or --attach");
    return !record->outside ||
           fail_usage(error, "--outside and --event go with --record or --attach");
  }
  if (options->executable || options->has_input_option)
    return fail_usage(error, "--record comes before its command, and reads no other profile");
  if (!*options->record.command)
    return fail_usage(error, "--record needs a command, as in: bprof --record ./program");
  if (mode_is_export(options->mode) && (!options->output || g_str_equal(options->output, "-")))
    return fail_usage(error, "--record leaves standard output to the command, so %s needs -o FILE",
                      options->mode->option);
  return true;
}

bool check_combination(const Options *options, GError **error) {
  if (options->as_json && !options->mode->json)
    return fail_usage(error, "--json goes with a view such as --lines, --flat or --info");
  if (options->base && options->mode->needs_times)
    return fail_usage(error, "%s shows one profile over time, and takes no --base",
                      options->mode->option);
  if (options->view.shows_why && options->mode != &ANNOTATE_MODE &&
      options->mode->text != print_lines && !options->mode->shows_functions)
    return fail_usage(error, "--why goes with --lines");
  if (options->is_uncompressed && !options->mode->export_uncompressed)
    return fail_usage(error, "--uncompressed goes with --export=pprof");
  if (options->output && options->mode == &SERVE_MODE)
    return fail_usage(error, "--serve writes no file; --export=html -o FILE saves the viewer");
  if (options->mode == &ANNOTATE_MODE && g_strcmp0(options->output, "-") == 0)
    return fail_usage(error,
                      "-o names a directory for the copies; --lines prints to standard output");
  if (options->has_limit && !options->base)
    return fail_usage(error, "--fail-above needs a --base to compare with");
  if (options->has_limit && (options->skips_report || options->mode == &SERVE_MODE))
    return fail_usage(error, "--fail-above judges a report, so it cannot go with --no-report or "
                             "--serve; leave that out");
  if (options->annotate.is_sampled_only && options->mode != &ANNOTATE_MODE)
    return fail_usage(error, "--sampled-only chooses the files to annotate, and goes with no view");
  unsigned readers = 0;
  for (guint i = 0; i < options->bases->len; i++)
    readers += g_str_equal(options->bases->pdata[i], "-");
  for (guint i = 0; i < options->profiles->len; i++)
    readers += g_str_equal(options->profiles->pdata[i], "-");
  if (readers > 1)
    return fail_usage(error, "standard input can be read only once; name the other profile's file");
  return check_recording(options, error);
}
