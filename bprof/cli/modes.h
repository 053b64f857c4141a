/* The table of what bprof can make from a profile, and what each needs of it. */
#ifndef BPROF_CLI_MODES_H
#define BPROF_CLI_MODES_H

#include "report/views.h"

typedef bool Export(const Profile *profile, FILE *out, GError **error);

typedef struct {
  const char *option;
  View *text, *json;
  Export *export, *export_uncompressed;
  bool is_binary;
  bool keeps_threads;
  bool keeps_times; /* where the profile has them */
  bool needs_times;
  bool shows_lines;     /* recursion must fold without changing any line's totals */
  bool shows_sources;   /* needs every executable line of the user's sources */
  bool shows_code;      /* needs the instructions of each sampled function */
  bool shows_functions; /* the chosen ones alone */
  bool keeps_addresses; /* needs no names, and so no binaries */
  bool can_be_base;
} Mode;

extern const Mode ANNOTATE_MODE, SERVE_MODE;

/* Whether it is a file for other tools, be it written as an export or as a view. */
static inline bool mode_is_export(const Mode *mode) {
  return g_str_has_prefix(mode->option, "--export=");
}

/* By its option, such as "--flat" or "--export=dot"; NULL if there is none. */
const Mode *find_mode(const char *option);

/* Such as "bmon, pprof or dot". The text is interned. */
const char *export_formats(void);

#endif
