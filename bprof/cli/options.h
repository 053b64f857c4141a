/* The command line. */
#ifndef BPROF_CLI_OPTIONS_H
#define BPROF_CLI_OPTIONS_H

#include "cli/modes.h"
#include "record/record.h"
#include "report/annotate.h"
#include "transform/filter.h"
#include "transform/stretch.h"

/* Strings belong to argv. */
typedef struct Options {
  const Mode *mode;
  bool wants_help, wants_version;
  bool is_quiet, as_json, is_uncompressed, keeps_mangled, is_canonical, is_as_sampled;
  bool records, skips_report;
  RecordOptions record;

  const char *executable; /* or NULL */
  GPtrArray *profiles;    /* the operands and -i */
  bool has_input_option;
  const char *what; /* of --list or --asm; or NULL */
  GPtrArray *bases; /* they are summed */
  const char *base; /* the first, or NULL */
  const char *metric, *output;
  GArray *directories, *source_maps, *debug_dirs; /* of strings, ending with NULL */
  FrameQuery focus, ignore;
  GRegex *thread, *wrapper;
  bool has_limit;
  double limit_percent; /* of --fail-above */
  StretchChoice stretch;
  unsigned sample_period, port;

  AnnotateOptions annotate;
  ViewOptions view;
} Options;

/* The options need clearing even after a failure. */
bool options_parse(Options *options, int argc, char **argv, GError **error);
void options_clear(Options *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static inline bool options_need_times(const Options *options) {
  return options->mode->needs_times || stretch_is_chosen(&options->stretch);
}

static inline bool options_filter_stacks(const Options *options) {
  return options->focus.pattern || options->ignore.pattern;
}

static inline const char *const *strings_of(const GArray *strings) {
  return (const char *const *)strings->data;
}

#endif
