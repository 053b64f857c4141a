/* Warnings. They go to the program's standard error, or under `bprof --record` to bprof. */
#ifndef BMON_SIGSAFE_WARN_H
#define BMON_SIGSAFE_WARN_H

typedef enum {
  ABOUT_HZ,
  ABOUT_DEPTH,
  ABOUT_PAUSED,
  ABOUT_ROOM,
  ABOUT_RECORDING,
  ABOUT_COUNTS,
  ABOUT_HEAP
} Topic;

/* Notes what standard error is. Should the program put another file there, we keep silent. */
void warnings_start(void);

/* Prints the strings as one line. Each topic gets one warning, under `bprof --record` one for the
 * whole run. */
#define WARN(topic, ...) warn_once(topic, (const char *[]){__VA_ARGS__, NULL})
void warn_once(Topic topic, const char *const *parts);

/* The words for a system call's negative result. */
const char *describe(long failure);

#endif
