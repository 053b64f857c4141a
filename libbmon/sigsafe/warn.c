#include "warn.h"

#include "state.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static struct stat first_stderr;
static atomic_uint topics_warned;

void warnings_start(void) {
  SYS(fstat, STDERR_FILENO, &first_stderr);
}

static bool stderr_is_unchanged(void) {
  struct stat now = {0};
  return SYS(fstat, STDERR_FILENO, &now) == 0 && now.st_dev == first_stderr.st_dev &&
         now.st_ino == first_stderr.st_ino;
}

/* A process that outlives the launcher finds its directory gone, and has nobody to tell. */
static bool is_news_to_the_run(Topic topic) {
  char marker[PATH_MAX] = "";
  append(marker, sizeof marker, settings.directory);
  append(marker, sizeof marker, "/.warned-");
  append_number(marker, sizeof marker, topic, 10, 1);
  long result = SYS(mknodat, AT_FDCWD, marker, S_IFREG | 0600);
  return result != -EEXIST && result != -ENOENT;
}

/* A closed pipe or a file size limit raises a signal, which must not reach the program. */
static void write_harmlessly(const char *line) {
  uint64_t fatal = 1UL << (SIGPIPE - 1) | 1UL << (SIGXFSZ - 1), pending = 0;
  uint64_t mask = block_signals();
  SYS(rt_sigpending, &pending, sizeof pending);
  if (SYS(write, STDERR_FILENO, line, strlen(line)) < 0) {
    uint64_t ours = fatal & ~pending;
    struct timespec at_once = {0};
    SYS(rt_sigtimedwait, &ours, NULL, &at_once, sizeof ours);
  }
  restore_signals(mask);
}

void warn_once(Topic topic, const char *const *parts) {
  if (atomic_fetch_or(&topics_warned, 1U << topic) & 1U << topic || !stderr_is_unchanged() ||
      (settings.collecting && !is_news_to_the_run(topic)))
    return;
  char line[1024] = "libbmon: ";
  while (*parts)
    append(line, sizeof line - 1, *parts++);
  for (char *c = line; *c; c++)
    if ((unsigned char)*c < ' ')
      *c = '?';
  append(line, sizeof line, "\n");
  write_harmlessly(line);
}

const char *describe(long failure) {
  const char *words = strerrordesc_np((int)-failure);
  return words ? words : "Unknown error";
}
