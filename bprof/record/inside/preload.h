/* Getting libbmon into a command that was not linked with it. */
#ifndef BPROF_RECORD_INSIDE_PRELOAD_H
#define BPROF_RECORD_INSIDE_PRELOAD_H

#include "model/profile.h"
#include "record/request.h"

#include <glib.h>
#include <stdbool.h>

#define PRELOAD_NAME "libbmon-preload.so"

typedef struct {
  const char *library; /* interned; where it is installed */
  char *path;          /* fit for LD_PRELOAD */
  char *own_directory; /* holds `path` where the library's own is not fit; or NULL */
} Preload;

/* Looks beside the running bprof, so that a build tree and a moved prefix both work. */
Preload *preload_find(bool tracks_heap, GError **error);

/* Leaves a link or copy in place for processes that still run, whose children will load it. */
void preload_keep(Preload *preload);

/* A link or copy is gone by the time of a report, so the profile must name the library itself. */
void preload_restore_path(const Preload *preload, Profile *profile);

void preload_free(Preload *preload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Preload, preload_free)

/* Changes an environment, as g_environ_setenv does, so that a command records into `directory`. */
char **preload_environment(const Preload *preload, char **environment, const char *directory,
                           const RecordOptions *options);

/* Why the command of this name loaded no libbmon, and the remedy. The caller frees it. */
char *preload_explain_failure(const char *command);

#endif
