#include "read/read.h"

#include "base/errors.h"
#include "read/bmon.h"
#include "read/bmon_records.h"
#include "read/bounds.h"
#include "read/detect_text.h"
#include "read/folded.h"
#include "read/foreign.h"
#include "read/gmon.h"
#include "read/pprof.h"
#include "read/pprof_split.h"
#include "read/run_totals.h"

#include <sys/stat.h>

typedef enum { FORMAT_BMON, FORMAT_GMON, FORMAT_PPROF, FORMAT_PERF, FORMAT_FOLDED } Format;

static const char *const FORMAT_NAMES[] = {"bmon", "gmon", "pprof", "perf script", "folded"};

static bool refuse_foreign(const char *name, const ForeignFormat *foreign, GError **error) {
  g_autoptr(GString) remedy = g_string_new(foreign->remedy);
  if (!g_str_equal(name, "standard input")) {
    g_autofree char *word =
        strpbrk(name, " \"'$&()*;<>?\\`|") ? g_shell_quote(name) : g_strdup(name);
    g_string_replace(remedy, "FILE", word, 1);
  }
  return fail(error, "%s is %s; %s", name, foreign->name, remedy->str);
}

static bool detect_other(Input *input, Format *format, PerfLayout *layout, GError **error) {
  TextKind kind;
  if (!detect_text(input, &kind, layout, error))
    return false;
  *format = kind == TEXT_PERF ? FORMAT_PERF : FORMAT_FOLDED;
  return kind != TEXT_OTHER ||
         fail(error,
              "%s is not a profile, or is corrupt; bprof reads bmon.out, gmon.out, pprof, perf "
              "script text, and folded stacks such as \"main;work 12\"",
              input_name(input));
}

/* Consumes nothing. */
static bool detect(Input *input, Format *format, PerfLayout *layout, GError **error) {
  size_t size;
  const uint8_t *bytes = input_peek(input, HEAD_SIZE, &size, error);
  if (!bytes)
    return false;
  if (size == 0)
    return fail(error, "%s is empty; record the profile again", input_name(input));
  size = MIN(size, HEAD_SIZE);

  const ForeignFormat *foreign = foreign_format_of(bytes, size);
  if (looks_like_bmon(bytes, size))
    *format = FORMAT_BMON;
  else if (looks_like_gmon(bytes, size))
    *format = FORMAT_GMON;
  else if (foreign)
    return refuse_foreign(input_name(input), foreign, error);
  else if (looks_like_pprof(bytes, size))
    *format = FORMAT_PPROF;
  else
    return detect_other(input, format, layout, error);
  return true;
}

static bool read_into(Profile *profile, Input *input, const Module *program, GError **error) {
  Format format;
  PerfLayout layout;
  if (!detect(input, &format, &layout, error))
    return false;
  profile->format = intern(FORMAT_NAMES[format]);
  switch (format) {
  case FORMAT_BMON:
    return read_bmon(input, profile, error);
  case FORMAT_GMON:
    return read_gmon(input, program, profile, error);
  case FORMAT_PPROF:
    return read_pprof(input, profile, error);
  case FORMAT_PERF:
    return read_perf(input, &layout, profile, error);
  default:
    return read_folded(input, profile, error);
  }
}

static Profile *read_new(Input *input, const Module *program, bool drops_times, GError **error) {
  g_autoptr(Profile) profile = profile_new();
  profile->drops_times = drops_times;
  if (!read_into(profile, input, program, error))
    return NULL;
  find_run_totals(profile);
  g_ptr_array_add(profile->inputs, (void *)intern(input_name(input)));
  return g_steal_pointer(&profile);
}

Profile *read_profile(Input *input, const Module *program, GError **error) {
  return read_new(input, program, false, error);
}

Profile *read_profile_sums(Input *input, const Module *program, GError **error) {
  return read_new(input, program, true, error);
}

const char *profile_format_of(const char *path) {
  /* Looking into a pipe would take its first bytes away. */
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  g_autoptr(Input) input = input_open(path, NULL);
  Format format;
  PerfLayout layout;
  return input && detect(input, &format, &layout, NULL) ? FORMAT_NAMES[format] : NULL;
}
