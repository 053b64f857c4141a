#include "record/publish.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/output.h"
#include "bmon_format.h"
#include "plain_name.h"
#include "record/clock.h"
#include "write/exports.h"

#include <errno.h>
#include <unistd.h>

bool home_refuse(const ProfileHome *home, int cause, GError **error) {
  const char *directory = home->directory;
  return fail(error, "cannot write a profile in %s: %s; set BPROFDIR to a writable directory",
              g_str_equal(directory, ".") ? "the current directory" : directory, g_strerror(cause));
}

bool home_find(ProfileHome *home, GError **error) {
  const char *chosen = g_getenv("BPROFDIR");
  home->directory = chosen && *chosen ? chosen : ".";
  home->start_ns = clock_ns(CLOCK_REALTIME);
  g_autofree char *inside = g_strconcat(home->directory, "/", NULL);
  return (access(inside, W_OK | X_OK) == 0 && realpath(inside, home->absolute)) ||
         home_refuse(home, errno, error);
}

static char *path_in_home(const ProfileHome *home, const char *name) {
  const char *directory = home->directory;
  return g_str_equal(directory, ".") ? g_strdup(name) : g_build_filename(directory, name, NULL);
}

static char *unique_path(const ProfileHome *home) {
  g_autofree char *name =
      g_strdup_printf(BMON_FILE_NAME ".%s-%d-%08x", g_get_host_name(), getpid(), g_random_int());
  return path_in_home(home, g_strdelimit(name, "/", '_'));
}

void mark_as_one_run(Profile *run) {
  uint64_t run_id = (uint64_t)g_random_int() << 32 | g_random_int();
  for (Id id = 0; id < run->processes->len; id++) {
    profile_process(run, id)->run_id = run_id;
    profile_process(run, id)->is_first = id == 0;
  }
}

char *publish_run(const ProfileHome *home, Profile *run, GError **error) {
  g_autofree char *unique = unique_path(home);
  g_autofree char *plain = path_in_home(home, BMON_FILE_NAME);
  g_autoptr(Output) output = output_open(unique, error);
  if (!output || !write_bmon(run, output_stream(output), error) || !output_publish(output, error))
    return NULL;
  g_autofree char *aside = unique_path(home);
  const char *obstacle = NULL;
  if (take_plain_name(&(Renaming){unique, plain, aside, home->start_ns}, &obstacle))
    return g_steal_pointer(&plain);
  if (obstacle)
    note_warning("cannot replace %s: %s; the profile is %s", plain, obstacle, unique);
  return g_steal_pointer(&unique);
}
