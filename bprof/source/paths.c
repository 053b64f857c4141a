#include "source/paths.h"

#include <fnmatch.h>
#include <stdlib.h>

char *path_normalize(const char *path) {
  if (g_path_is_absolute(path))
    return g_canonicalize_filename(path + strspn(path, "/") - 1, NULL);
  g_auto(GStrv) parts = g_strsplit(path, "/", -1);
  g_autoptr(GPtrArray) kept = g_ptr_array_new();
  for (char **part = parts; *part; part++) {
    if (g_str_equal(*part, "..") && kept->len > 0 && !g_str_equal(kept->pdata[kept->len - 1], ".."))
      g_ptr_array_remove_index(kept, kept->len - 1);
    else if (**part && !g_str_equal(*part, "."))
      g_ptr_array_add(kept, *part);
  }
  if (kept->len == 0)
    return g_strdup(".");
  g_ptr_array_add(kept, NULL);
  return g_strjoinv("/", (char **)kept->pdata);
}

const char *path_below(const char *path, const char *directory) {
  if (!g_str_has_prefix(path, directory))
    return NULL;
  const char *rest = path + strlen(directory);
  if (*rest == '/')
    return rest + 1;
  return !*rest || g_str_equal(directory, "/") ? rest : NULL;
}

/* The kernel's files look regular, but some make a reader wait for ever. */
static char *real_file(const char *path) {
  g_autofree char *real = realpath(path, NULL);
  if (!real || !g_file_test(real, G_FILE_TEST_IS_REGULAR) || path_below(real, "/proc") ||
      path_below(real, "/sys"))
    return NULL;
  return g_steal_pointer(&real);
}

/* In build/../a.c, "build" may be a symbolic link, or may have been deleted. */
char *path_find_file(const char *path) {
  char *real = real_file(path);
  if (real || !strstr(path, "/../"))
    return real;
  g_autofree char *normal = path_normalize(path);
  return real_file(normal);
}

char *path_expected(const char *path) {
  char *normal = path_normalize(path);
  if (strlen(normal) >= PATH_MAX)
    return normal;
  for (size_t length = strlen(normal); length > 0; length--) {
    if (normal[length] != '/' && normal[length] != '\0')
      continue;
    g_autofree char *ancestor = g_strndup(normal, length);
    g_autofree char *real = realpath(ancestor, NULL);
    if (real) {
      char *expected = g_build_filename(real, normal + length, NULL);
      g_free(normal);
      return expected;
    }
  }
  return normal;
}

static bool is_below_any(const char *path, const char *const *patterns) {
  for (; *patterns; patterns++)
    if (fnmatch(*patterns, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0)
      return true;
  return false;
}

bool path_is_system_header(const char *path) {
  static const char *const patterns[] = {"/usr/include",
                                         "/usr/local/include",
                                         "/usr/*-linux-*/include",
                                         "/usr/lib",
                                         "/usr/lib64",
                                         "/usr/local/lib/gcc",
                                         "/usr/src/rustc-*",
                                         "/usr/local/lib/clang",
                                         "/rustc",
                                         NULL};
  return is_below_any(path, patterns);
}

bool path_is_system_state(const char *path) {
  static const char *const patterns[] = {"/boot",    "/dev",       "/etc",     "/proc",
                                         "/run",     "/sys",       "/var/lib", "/var/log",
                                         "/root/.*", "/home/*/.*", NULL};
  return is_below_any(path, patterns);
}
