#include "format/pprof_extras.h"

#define REMARK_PREFIX "#bprof.remark "

#define BRANCH_LABEL "branch"

static const char *const ACTIVITY_LABELS[] = {[ACTIVITY_KERNEL] = "kernel",
                                              [ACTIVITY_WAITING] = "waiting",
                                              [ACTIVITY_BLOCKED] = "blocked",
                                              [ACTIVITY_RUNNABLE] = "runnable"};

const char *why_label_of(const Trace *trace) {
  if (trace->activity == ACTIVITY_RUNNING && trace->work == WORK_BRANCH)
    return BRANCH_LABEL;
  return ACTIVITY_LABELS[trace->activity];
}

bool why_label_apply(const char *text, Trace *trace) {
  if (g_str_equal(text, BRANCH_LABEL)) {
    trace->work = WORK_BRANCH;
    return true;
  }
  for (Activity activity = ACTIVITY_KERNEL; activity < G_N_ELEMENTS(ACTIVITY_LABELS); activity++) {
    if (g_str_equal(text, ACTIVITY_LABELS[activity])) {
      trace->activity = activity;
      return true;
    }
  }
  return false;
}

char *remark_format(const char *const *words) {
  GString *comment = g_string_new(REMARK_PREFIX);
  for (; *words; words++) {
    g_string_append_uri_escaped(comment, *words, G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, TRUE);
    if (words[1])
      g_string_append_c(comment, ' ');
  }
  return g_string_free(comment, FALSE);
}

GStrv remark_parse(const char *comment) {
  enum { MAX_WORDS = 16 };
  if (!g_str_has_prefix(comment, REMARK_PREFIX))
    return NULL;
  GStrv words = g_strsplit(comment + strlen(REMARK_PREFIX), " ", MAX_WORDS);
  for (char **word = words; *word; word++) {
    char *plain = g_uri_unescape_string(*word, NULL);
    if (plain) {
      g_free(*word);
      *word = plain;
    }
  }
  return words;
}
