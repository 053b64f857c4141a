#include "read/read.h"

#include "base/errors.h"
#include "read/bmon.h"
#include "read/bounds.h"
#include "read/folded.h"
#include "read/foreign.h"
#include "read/lines.h"
#include "read/pprof.h"
#include "read/pprof_split.h"

#include <sys/stat.h>

enum { HEAD_SIZE = 1 << 16 };

typedef enum { FORMAT_UNKNOWN, FORMAT_BMON, FORMAT_PPROF, FORMAT_FOLDED } Format;

static const char *const FORMAT_NAMES[] = {
    [FORMAT_BMON] = "bmon", [FORMAT_PPROF] = "pprof", [FORMAT_FOLDED] = "folded"};

/* What the lines at the start of a text look like. */
typedef struct {
  size_t folded, other;
  bool has_semicolon;
} Votes;

static Votes vote_on_lines(const uint8_t *bytes, size_t size) {
  g_autoptr(Input) head = input_from_bytes("", bytes, size);
  g_autoptr(Lines) lines = lines_new(head);
  Votes votes = {0};
  while (lines_next(lines)) {
    if (line_is_blank_or_comment(lines->text))
      continue;
    if (looks_like_folded_line(lines->text)) {
      votes.folded++;
      votes.has_semicolon |= strchr(lines->text, ';') != NULL;
    } else {
      votes.other++;
    }
  }
  votes.other += lines->skipped;
  return votes;
}

static size_t whole_lines(const uint8_t *bytes, size_t size) {
  while (size > 0 && bytes[size - 1] != '\n' && bytes[size - 1] != '\r')
    size--;
  return size;
}

/* Any text has a few lines that end in a number, so stacks must be a fair part of the lines. */
static Format elect(const Votes *votes) {
  enum { JUNK_PER_STACK = 5 };
  size_t junk_allowed = votes->folded * (votes->has_semicolon ? JUNK_PER_STACK : 1);
  return votes->other <= junk_allowed ? FORMAT_FOLDED : FORMAT_UNKNOWN;
}

/* Looks further for as long as it has seen only comments, or a part of one long line. */
static bool detect_text(Input *input, Format *format, GError **error) {
  for (size_t wanted = HEAD_SIZE;; wanted *= 4) {
    size_t size;
    const uint8_t *bytes = input_peek(input, wanted, &size, error);
    if (!bytes)
      return false;
    bool is_all = size < wanted;
    Votes votes = vote_on_lines(bytes, is_all ? size : whole_lines(bytes, wanted));
    *format = elect(&votes);
    if (is_all || wanted >= MAX_TEXT_SIZE || votes.folded + votes.other > 0)
      return true;
  }
}

static bool refuse_foreign(const char *name, const ForeignFormat *foreign, GError **error) {
  g_autoptr(GString) remedy = g_string_new(foreign->remedy);
  if (!g_str_equal(name, "standard input")) {
    g_autofree char *word =
        strpbrk(name, " \"'$&()*;<>?\\`|") ? g_shell_quote(name) : g_strdup(name);
    g_string_replace(remedy, "FILE", word, 1);
  }
  return fail(error, "%s is %s; %s", name, foreign->name, remedy->str);
}

/* Consumes nothing. */
static bool detect(Input *input, Format *format, GError **error) {
  const char *name = input_name(input);
  size_t size;
  const uint8_t *bytes = input_peek(input, HEAD_SIZE, &size, error);
  if (!bytes)
    return false;
  if (size == 0)
    return fail(error, "%s is empty; record the profile again", name);
  size = MIN(size, HEAD_SIZE);

  *format = FORMAT_UNKNOWN;
  const ForeignFormat *foreign = foreign_format_of(bytes, size);
  if (looks_like_bmon(bytes, size))
    *format = FORMAT_BMON;
  else if (foreign)
    return refuse_foreign(name, foreign, error);
  else if (looks_like_pprof(bytes, size))
    *format = FORMAT_PPROF;
  else if (!memchr(bytes, '\0', size) && !detect_text(input, format, error))
    return false;
  if (*format != FORMAT_UNKNOWN)
    return true;
  return fail(error,
              "%s is not a profile, or is corrupt; bprof reads bmon.out, gmon.out, pprof, perf "
              "script text and folded stacks",
              name);
}

static bool read_as(Format format, Input *input, Profile *profile, GError **error) {
  switch (format) {
  case FORMAT_BMON:
    return read_bmon(input, profile, error);
  case FORMAT_PPROF:
    return read_pprof(input, profile, error);
  default:
    return read_folded(input, profile, error);
  }
}

Profile *read_profile(Input *input, const Module *program, GError **error) {
  (void)program;
  Format format;
  g_autoptr(Profile) profile = profile_new();
  if (!detect(input, &format, error) || !read_as(format, input, profile, error))
    return NULL;
  profile->format = g_intern_static_string(FORMAT_NAMES[format]);
  g_ptr_array_add(profile->inputs, (void *)g_intern_string(input_name(input)));
  return g_steal_pointer(&profile);
}

const char *profile_format_of(const char *path) {
  /* Looking into a pipe would take its first bytes away. */
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return NULL;
  g_autoptr(Input) input = input_open(path, NULL);
  Format format;
  return input && detect(input, &format, NULL) ? FORMAT_NAMES[format] : NULL;
}
