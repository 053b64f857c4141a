#include "record/preload.h"

#include "base/errors.h"
#include "bmon_format.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* The way from BINDIR to PKGLIBDIR, followed from `bin_directory`. */
static char *installed_library(const char *bin_directory) {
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
  return g_canonicalize_filename(g_string_append(way, PRELOAD_NAME)->str, bin_directory);
}

static char *find_library(GError **error) {
  g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
  g_autofree char *directory = self ? g_path_get_dirname(self) : g_strdup(BINDIR);
  g_autofree char *built = g_canonicalize_filename("../libbmon/" PRELOAD_NAME, directory);
  g_autofree char *installed = installed_library(directory);
  const char *places[] = {installed, built, PKGLIBDIR "/" PRELOAD_NAME};
  for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
    if (access(places[i], R_OK) == 0)
      return g_strdup(places[i]);
  fail(error, "%s is missing; install bprof again", installed);
  return NULL;
}

/* The loader splits LD_PRELOAD at spaces and colons, expands $ names, and knows no quoting. */
static bool is_fit_to_preload(const char *path) {
  return g_path_is_absolute(path) && !strpbrk(path, " :$");
}

static bool link_under_plain_name(Preload *preload, const char *library, GError **error) {
  const char *parent = is_fit_to_preload(g_get_tmp_dir()) ? g_get_tmp_dir() : "/tmp";
  g_autofree char *directory = g_build_filename(parent, "bprof-XXXXXX", NULL);
  if (g_mkdtemp_full(directory, 0755)) {
    preload->path = g_build_filename(directory, PRELOAD_NAME, NULL);
    preload->link_directory = g_steal_pointer(&directory);
    if (symlink(library, preload->path) == 0)
      return true;
  }
  return fail(error, "cannot make a link to %s in %s: %s; set TMPDIR to a writable directory",
              library, parent, g_strerror(errno));
}

Preload *preload_find(GError **error) {
  g_autofree char *library = find_library(error);
  if (!library)
    return NULL;
  g_autoptr(Preload) preload = g_new0(Preload, 1);
  if (is_fit_to_preload(library))
    preload->path = g_steal_pointer(&library);
  else if (!link_under_plain_name(preload, library, error))
    return NULL;
  return g_steal_pointer(&preload);
}

void preload_keep(Preload *preload) {
  g_clear_pointer(&preload->link_directory, g_free);
}

void preload_free(Preload *preload) {
  if (preload->link_directory) {
    unlink(preload->path);
    rmdir(preload->link_directory);
  }
  g_free(preload->link_directory);
  g_free(preload->path);
  g_free(preload);
}

static char **append_to_list(char **environment, const char *variable, const char *item) {
  const char *list = g_environ_getenv(environment, variable);
  g_autofree char *longer = list && *list ? g_strconcat(list, ":", item, NULL) : g_strdup(item);
  return g_environ_setenv(environment, variable, longer, TRUE);
}

char **preload_environment(const Preload *preload, const char *directory, unsigned hz) {
  char **environment = append_to_list(g_get_environ(), "LD_PRELOAD", preload->path);
  /* AddressSanitizer would end a program in which a library is loaded before its own. libbmon
   * turns that off too, but not in a program that sets its own default options. */
  environment = append_to_list(environment, "ASAN_OPTIONS", "verify_asan_link_order=0");
  environment = g_environ_setenv(environment, BMON_ENV_COLLECT, directory, TRUE);
  g_autofree char *rate = g_strdup_printf("%u", hz);
  return hz ? g_environ_setenv(environment, "BPROF_HZ", rate, TRUE) : environment;
}

static bool gains_privileges(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return false;
  return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool names_a_loader(int fd, const ElfW(Ehdr) * header) {
  for (unsigned i = 0; i < header->e_phnum; i++) {
    ElfW(Phdr) segment;
    off_t offset = header->e_phoff + i * sizeof segment;
    if (pread(fd, &segment, sizeof segment, offset) == sizeof segment &&
        segment.p_type == PT_INTERP)
      return true;
  }
  return false;
}

/* NULL where the file's kind is no obstacle. */
static const char *obstacle_in(const char *path) {
  if (gains_privileges(path))
    return "it is set-user-id, set-group-id or has file capabilities, so the loader preloads "
           "nothing into it; profile a plain copy of it";
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return NULL;
  const char *obstacle = NULL;
  ElfW(Ehdr) header;
  if (read(fd, &header, sizeof header) == sizeof header &&
      memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
    if (header.e_ident[EI_CLASS] != ELFCLASS64)
      obstacle = "it is a 32-bit program; build it for 64 bits";
    else if (!names_a_loader(fd, &header))
      obstacle = "it is statically linked, so nothing can be preloaded into it; "
                 "link it with -lbmon, or without -static";
  }
  close(fd);
  return obstacle;
}

char *preload_explain_failure(const char *command) {
  g_autofree char *path = g_find_program_in_path(command);
  const char *obstacle = path ? obstacle_in(path) : NULL;
  return g_strdup_printf("%s was not profiled: %s", command,
                         obstacle ? obstacle
                                  : "libbmon did not start in it; heed any message above, "
                                    "or link it with -lbmon");
}
