#include "warn.h"

#include "append.h"
#include "store.h"

#include <errno.h>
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

static void join(char *line, size_t size, const char *const *parts) {
  while (*parts)
    append(line, size, *parts++);
}

static void print(const char *const *parts) {
  char line[1024] = "libbmon: ";
  join(line, sizeof line - 1, parts);
  for (char *c = line; *c; c++)
    if ((unsigned char)*c < ' ')
      *c = '?';
  append(line, sizeof line, "\n");
  write_harmlessly(line);
}

static void pass_to_bprof(BmonRoll *roll, Topic topic, const char *const *parts) {
  if (__atomic_fetch_or(&roll->topics, 1U << topic, __ATOMIC_RELAXED) & 1U << topic)
    return;
  char line[BMON_WARNING_SIZE] = "";
  join(line, sizeof line, parts);
  memcpy(roll->warnings[topic % BMON_WARNING_COUNT], line, sizeof line);
}

void warn_once(Topic topic, const char *const *parts) {
  if (atomic_fetch_or(&topics_warned, 1U << topic) & 1U << topic)
    return;
  if (store_roll())
    pass_to_bprof(store_roll(), topic, parts);
  else if (!settings.collecting && stderr_is_unchanged())
    print(parts);
}

const char *describe(long failure) {
  const char *words = strerrordesc_np((int)-failure);
  return words ? words : "Unknown error";
}
