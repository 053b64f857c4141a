#include "source/paths.h"
#include "source/tree.h"
#include "suites.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Makes a scratch directory, enters its "project", and returns its path. */
static char *enter_scratch(void) {
  g_autofree char *made = g_dir_make_tmp("bprof-unit-XXXXXX", NULL);
  ck_assert(chdir(made) == 0 && mkdir("project", 0700) == 0 && mkdir("project2", 0700) == 0);
  char *top = realpath(".", NULL);
  ck_assert(g_file_set_contents("project2/other.c", "", 0, NULL) && chdir("project") == 0);
  ck_assert(g_file_set_contents("a.c", "", 0, NULL) && mkfifo("pipe.c", 0600) == 0);
  ck_assert(symlink("../project2/other.c", "out.c") == 0 && symlink("../project2", "out") == 0);
  ck_assert(symlink("a.c", "in.c") == 0 && symlink("loop.c", "loop.c") == 0);
  return top;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

static void leave_scratch(const char *top) {
  ck_assert(chdir("/") == 0 && nftw(top, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static bool is_yours(const char *path, const char *const *directories) {
  g_autoptr(SourceTree) tree = source_tree_new(directories, NULL, NULL);
  g_autoptr(Profile) profile = profile_new();
  profile_add_file(profile, path);
  source_tree_resolve(tree, profile);
  return profile_file(profile, 0)->is_yours;
}

START_TEST(only_regular_files_really_below_the_directories_are_yours) {
  g_autofree char *top = enter_scratch();
  g_autofree char *sibling = g_build_filename(top, "project2/other.c", NULL);
  for (const char *const *path = LIST("a.c", "./in.c", "../project/a.c", "gone/../a.c"); *path;
       path++)
    ck_assert_msg(is_yours(*path, NULL), "%s", *path);
  for (const char *const *path = LIST(sibling, "../project2/other.c", "out.c", "out/other.c",
                                      "pipe.c", "loop.c", ".", "absent.c", "[libc.so.6]/../a.c");
       *path; path++)
    ck_assert_msg(!is_yours(*path, NULL), "%s", *path);
  ck_assert(is_yours("out.c", LIST("../project2")) && is_yours(sibling, LIST("out")));
  leave_scratch(top);
}
END_TEST

START_TEST(a_missing_file_is_claimed_where_it_would_be_yours) {
  g_autofree char *top = enter_scratch();
  g_autoptr(SourceTree) tree = source_tree_new(NULL, LIST("/old=."), NULL);
  ck_assert(source_tree_claims(tree, "gone/b.c") && source_tree_claims(tree, "/old/b.c"));
  for (const char *const *path = LIST("../b.c", "out/b.c", "/older/b.c", "/old/../b.c",
                                      "<built-in>", "./<artificial>", "[libc.so.6]/b.c");
       *path; path++)
    ck_assert_msg(!source_tree_claims(tree, *path), "%s", *path);
  leave_scratch(top);
}
END_TEST

START_TEST(the_root_directory_holds_projects_but_not_the_system) {
  g_autofree char *top = enter_scratch();
  g_autofree char *source = g_build_filename(top, "project/a.c", NULL);
  ck_assert(chdir("/") == 0 && is_yours(source, NULL));
  for (const char *const *path =
           LIST("/etc/passwd", "etc/passwd", "/proc/self/status", "/usr/include/stdio.h");
       *path; path++)
    ck_assert_msg(!is_yours(*path, NULL) && !is_yours(*path, LIST("/")), "%s", *path);
  g_autoptr(SourceTree) tree = source_tree_new(NULL, NULL, NULL);
  ck_assert_str_eq(source_tree_relative(tree, source), source + 1);
  leave_scratch(top);
}
END_TEST

START_TEST(system_headers_count_only_where_they_are_named) {
  const char *header = "/usr/include/linux/types.h";
  ck_assert(chdir("/usr/include") == 0);
  ck_assert(!is_yours(header, NULL) && !is_yours(header, LIST("/usr")));
  ck_assert(is_yours(header, LIST(".")) && is_yours(header, LIST("/usr/include/linux")));
  ck_assert(!is_yours("/usr/include/stdio.h", LIST("/usr/include/linux")));
}
END_TEST

START_TEST(paths_are_normalized_by_their_text) {
  static const char *const paths[][2] = {{"./a//b/../c/", "a/c"},
                                         {"a/../../../b", "../../b"},
                                         {"//a/../../b", "/b"},
                                         {"a/..", "."},
                                         {"", "."},
                                         {"/", "/"}};
  for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
    g_autofree char *normal = path_normalize(paths[i][0]);
    ck_assert_str_eq(normal, paths[i][1]);
  }
}
END_TEST

UNIT_SUITE("source tree", only_regular_files_really_below_the_directories_are_yours,
           a_missing_file_is_claimed_where_it_would_be_yours,
           the_root_directory_holds_projects_but_not_the_system,
           system_headers_count_only_where_they_are_named, paths_are_normalized_by_their_text)
