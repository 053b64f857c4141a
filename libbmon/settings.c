#include "settings.h"

#include "sigsafe/append.h"
#include "sigsafe/state.h"
#include "sigsafe/warn.h"

#include <stdlib.h>
#include <unistd.h>

enum { LINKED_HZ = 100, COLLECTED_HZ = 1000, MOST_HZ = 10000, DEFAULT_DEPTH = 1024 };

typedef struct {
  const char *name;
  Topic topic;
  unsigned least, most, standard;
} Number;

/* An empty variable is as good as none. */
static const char *variable(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static unsigned read_number(Number number, bool complain) {
  const char *text = variable(number.name);
  if (!text)
    return number.standard;
  char *end = NULL;
  long value = strtol(text, &end, 10);
  if (end != text && !*end && value >= number.least && value <= number.most)
    return value;
  char shown[41] = "", rest[64] = "";
  append(shown, sizeof shown, text);
  append_number(rest, sizeof rest, number.least, 10, 1);
  append(rest, sizeof rest, " to ");
  append_number(rest, sizeof rest, number.most, 10, 1);
  append(rest, sizeof rest, "; using ");
  append_number(rest, sizeof rest, number.standard, 10, 1);
  if (complain)
    WARN(number.topic, number.name, "=", shown, " is not a whole number from ", rest);
  return number.standard;
}

static void read_directory(void) {
  const char *chosen = variable(BMON_ENV_COLLECT);
  settings.collecting = chosen;
  if (!chosen)
    chosen = variable("BPROFDIR");
  settings.directory_chosen = chosen;
  char *directory = settings.directory;
  if (!chosen || chosen[0] != '/') {
    if (!getcwd(directory, PATH_MAX))
      memcpy(directory, ".", 2);
    append(directory, PATH_MAX, chosen ? "/" : "");
  }
  append(directory, PATH_MAX, chosen ? chosen : "");
}

/* No Linux ticks much faster than 1000 Hz. gVisor claims 1 ns, and has the slowest tick. */
static uint64_t find_tick(void) {
  enum { SHORTEST_TICK_NS = 500000, LONGEST_TICK_NS = 10000000 };
  struct timespec tick = {0};
  clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
  return tick.tv_nsec < SHORTEST_TICK_NS ? LONGEST_TICK_NS : tick.tv_nsec;
}

void settings_read(bool complain) {
  read_directory();
  unsigned standard_hz = settings.collecting ? COLLECTED_HZ : LINKED_HZ;
  settings.period_ns =
      1000000000 / read_number((Number){"BPROF_HZ", ABOUT_HZ, 1, MOST_HZ, standard_hz}, complain);
  settings.depth =
      read_number((Number){"BPROF_DEPTH", ABOUT_DEPTH, 1, BMON_MAX_DEPTH, DEFAULT_DEPTH}, complain);
  settings.start_paused = read_number((Number){"BPROF_PAUSED", ABOUT_PAUSED, 0, 1, 0}, complain);
  settings.counts_calls = read_number((Number){"BPROF_CALLS", ABOUT_COUNTS, 0, 1, 1}, complain);
  settings.measures_pace = settings.collecting && secure_getenv(BMON_ENV_PACE);
  settings.tick_ns = find_tick();
}
