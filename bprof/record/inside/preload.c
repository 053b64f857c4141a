#include "record/inside/preload.h"

#include "base/errors.h"
#include "bmon_format.h"
#include "record/executable.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* The way from BINDIR to PKGLIBDIR, followed from `bin_directory`. */
static char *installed_library(const char *bin_directory, const char *name) {
  g_autofree char *bindir = g_canonicalize_filename(BINDIR, "/");
  g_autofree char *libdir = g_canonicalize_filename(PKGLIBDIR, "/");
  g_auto(GStrv) from = g_strsplit(bindir, "/", 0);
  g_auto(GStrv) to = g_strsplit(libdir, "/", 0);
  size_t shared = 0;
  while (from[shared] && to[shared] && g_str_equal(from[shared], to[shared]))
    shared++;
  g_autoptr(GString) way = g_string_new(NULL);
  for (size_t i = shared; from[i]; i++)
    g_string_append(way, "../");
  for (size_t i = shared; to[i]; i++)
    g_string_append_printf(way, "%s/", to[i]);
  return g_canonicalize_filename(g_string_append(way, name)->str, bin_directory);
}

/* Interned. */
static const char *find_library(const char *name, GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *directory = self ? g_path_get_dirname(self) : g_strdup(BINDIR);
  g_autofree char *in_build_tree = g_build_filename("../libbmon", name, NULL);
  g_autofree char *built = g_canonicalize_filename(in_build_tree, directory);
  g_autofree char *installed = installed_library(directory, name);
  g_autofree char *configured = g_build_filename(PKGLIBDIR, name, NULL);
  const char *places[] = {installed, built, configured};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
    if (access(places[i], R_OK) == 0)
      return intern(places[i]);
  fail(error, "%s is missing; install bprof again", installed);
  return NULL;
}

/* The loader splits LD_PRELOAD at spaces and colons, expands $ names, and knows no quoting. */
static bool is_fit_to_preload(const char *path) {
  return g_path_is_absolute(path) && !strpbrk(path, " :$");
}

static bool make_directory(Preload *preload, const char *parent) {
  g_autofree char *directory = g_build_filename(parent, ".bprof-preload-XXXXXX", NULL);
  if (!g_mkdtemp(directory))
    return false;
  preload->path = g_build_filename(directory, PRELOAD_NAME, NULL);
  preload->own_directory = g_steal_pointer(&directory);
  return chmod(preload->own_directory, 0755) == 0;
}

static bool link_under_plain_name(Preload *preload, GError **error) {
  const char *parent = is_fit_to_preload(g_get_tmp_dir()) ? g_get_tmp_dir() : "/tmp";
  if (make_directory(preload, parent) && symlink(preload->library, preload->path) == 0)
    return true;
  return fail(error, "cannot make a link to %s in %s: %s; set TMPDIR to a writable directory",
              preload->library, parent, g_strerror(errno));
}

/* Whether every user may reach and read the file at this absolute path. */
static bool is_public(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0 || !(status.st_mode & (S_ISDIR(status.st_mode) ? S_IXOTH : S_IROTH)))
    return false;
  g_autofree char *parent = g_path_get_dirname(path);
  return g_str_equal(parent, path) || is_public(parent);
}

static bool suits_a_copy(const char *directory) {
  struct statvfs disk;
  return is_fit_to_preload(directory) && is_public(directory) && statvfs(directory, &disk) == 0 &&
         !(disk.f_flag & ST_NOEXEC);
}

static bool copy_for_all_users(Preload *preload) {
  const char *parent = suits_a_copy(g_get_tmp_dir()) ? g_get_tmp_dir() : "/tmp";
  g_autofree char *bytes = NULL;
  gsize size;
  return suits_a_copy(parent) && g_file_get_contents(preload->library, &bytes, &size, NULL) &&
         make_directory(preload, parent) &&
         g_file_set_contents_full(preload->path, bytes, size, G_FILE_SET_CONTENTS_NONE, 0644,
                                  NULL) &&
         chmod(preload->path, 0644) == 0;
}

Preload *preload_find(bool tracks_heap, GError **error) {
  const char *library = find_library(tracks_heap ? "heap/" PRELOAD_NAME : PRELOAD_NAME, error);
  if (!library)
    return NULL;
  /* Root's command may change its user. The loader would then complain in each program. */
  if (geteuid() == 0 && !is_public(library)) {
    g_autoptr(Preload) copy = g_new0(Preload, 1);
    copy->library = library;
    if (copy_for_all_users(copy))
      return g_steal_pointer(&copy);
  }
  g_autoptr(Preload) preload = g_new0(Preload, 1);
  preload->library = library;
  if (is_fit_to_preload(library))
    preload->path = g_strdup(library);
  else if (!link_under_plain_name(preload, error))
    return NULL;
  return g_steal_pointer(&preload);
}

void preload_keep(Preload *preload) {
  g_clear_pointer(&preload->own_directory, g_free);
}

void preload_restore_path(const Preload *preload, Profile *profile) {
  for (Id id = 0; id < profile->modules->len; id++)
    if (g_strcmp0(profile_module(profile, id)->path, preload->path) == 0)
      profile_module(profile, id)->path = preload->library;
}

void preload_free(Preload *preload) {
  if (preload->own_directory) {
    unlink(preload->path);
    rmdir(preload->own_directory);
  }
  g_free(preload->own_directory);
  g_free(preload->path);
  g_free(preload);
}

static char **append_to_list(char **environment, const char *variable, const char *item) {
  const char *list = g_environ_getenv(environment, variable);
  g_autofree char *longer = list && *list ? g_strconcat(list, ":", item, NULL) : g_strdup(item);
  return g_environ_setenv(environment, variable, longer, TRUE);
}

char **preload_environment(const Preload *preload, char **environment, const char *directory,
                           const RecordOptions *options) {
  /* An allocator that the user preloads must come behind our wrappers. */
  const char *theirs = g_environ_getenv(environment, "LD_PRELOAD");
  g_autofree char *first = g_strconcat(preload->path, theirs ? ":" : NULL, theirs, NULL);
  g_autofree char *bytes = g_strdup_printf("%u", options->heap_bytes);
  environment = options->heap_bytes
                    ? g_environ_setenv(g_environ_setenv(environment, "LD_PRELOAD", first, TRUE),
                                       BMON_ENV_HEAP, bytes, TRUE)
                    : append_to_list(environment, "LD_PRELOAD", preload->path);
  if (options->repeats)
    environment = g_environ_setenv(environment, BMON_ENV_PACE, "1", TRUE);
  /* AddressSanitizer would end a program in which a library is loaded before its own. libbmon
   * turns that off too, but not in a program that sets its own default options. */
  environment = append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  environment = g_environ_setenv(environment, BMON_ENV_COLLECT, directory, TRUE);
  g_autofree char *rate = g_strdup_printf("%u", options->hz);
  return options->hz ? g_environ_setenv(environment, "BPROF_HZ", rate, TRUE) : environment;
}

/* NULL where the file's kind is no obstacle. */
static const char *obstacle_of(ExecutableKind kind) {
  switch (kind) {
  case EXECUTABLE_PRIVILEGED:
    return "it is set-user-id, set-group-id or has file capabilities, so the loader preloads "
           "nothing into it; profile a plain copy of it";
  case EXECUTABLE_32_BIT:
    return "it is a 32-bit program; build it for 64 bits";
  case EXECUTABLE_STATIC:
    return "it is statically linked, so nothing can be preloaded into it; "
           "link it with -lbmon, or without -static";
  case EXECUTABLE_GO:
    return "it is a Go program, which libbmon cannot enter; use --outside where perf_event_open is "
           "allowed, or else give bprof the profile that Go's runtime/pprof writes";
  default:
    return NULL;
  }
}

char *preload_explain_failure(const char *command) {
  const char *obstacle = obstacle_of(executable_kind(command));
  return g_strdup_printf("%s was not profiled: %s", command,
                         obstacle ? obstacle
                                  : "libbmon did not start in it; heed any message above, "
                                    "or link it with -lbmon");
}
