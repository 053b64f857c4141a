#include "read/unfinished.h"

#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HASH_DIGITS = 16 };

static void add_real_path(GPtrArray *paths, const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real) && !g_ptr_array_find_with_equal_func(paths, real, g_str_equal, NULL))
    g_ptr_array_add(paths, g_strdup(real));
}

GPtrArray *unfinished_places(const char *destination) {
  const char *all[] = {g_get_tmp_dir(), COMMON_TEMPORARY_DIRECTORY, "/var/tmp", "/dev/shm",
                       destination};
  GPtrArray *places = g_ptr_array_new_with_free_func(g_free);
  for (size_t i = 0; i < G_N_ELEMENTS(all); i++)
    add_real_path(places, all[i]);
  return places;
}

char *unfinished_prefix(const char *destination) {
  char real[PATH_MAX];
  g_autofree char *hash = g_compute_checksum_for_string(
      G_CHECKSUM_SHA256, realpath(destination, real) ? real : destination, -1);
  return g_strdup_printf(".bprof-run-%.*s-", HASH_DIGITS, hash);
}

/* Anybody can make a directory of that name. */
static bool is_trusted(const char *path, const struct stat *destination) {
  struct stat run;
  return lstat(path, &run) == 0 && (run.st_uid == geteuid() || run.st_uid == destination->st_uid);
}

GPtrArray *unfinished_runs(const char *destination) {
  GPtrArray *runs = g_ptr_array_new_with_free_func(g_free);
  struct stat status;
  if (stat(destination, &status) != 0)
    return runs;
  g_autofree char *prefix = unfinished_prefix(destination);
  g_autoptr(GPtrArray) places = unfinished_places(destination);
  for (guint i = 0; i < places->len; i++) {
    g_autoptr(GDir) listing = g_dir_open(places->pdata[i], 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
      if (!g_str_has_prefix(name, prefix))
        continue;
      g_autofree char *path = g_build_filename(places->pdata[i], name, NULL);
      if (is_trusted(path, &status))
        add_real_path(runs, path);
    }
  }
  return runs;
}
