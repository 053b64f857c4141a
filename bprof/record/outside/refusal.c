#include "record/outside/refusal.h"

#include "base/errors.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/resource.h>

/* Up to this value of perf_event_paranoid, users may sample their own processes. */
enum { HIGHEST_ALLOWING_LEVEL = 2, NO_LEVEL = INT32_MIN };

#define REFUSES "the kernel refuses perf_event_open: "

/* We have reached the hard limits, which ulimit cannot raise without root. */
#define RAISE_LIMIT "sudo prlimit --pid $$ --"

static unsigned long long limit_on(int resource) {
  struct rlimit limit = {0};
  getrlimit(resource, &limit);
  return limit.rlim_cur;
}

static bool refuse_descriptors(size_t needed, GError **error) {
  enum { FOR_FILES = 256 };
  return fail(error,
              "too few file descriptors: sampling needs one for each thread and CPU, and the limit "
              "of ulimit -n is %llu; raise it with: " RAISE_LIMIT "nofile=%zu",
              limit_on(RLIMIT_NOFILE), MAX(needed, (size_t)limit_on(RLIMIT_NOFILE)) + FOR_FILES);
}

static bool refuse_permission(int cause, GError **error) {
  int level = (int)kernel_setting("perf_event_paranoid", NO_LEVEL);
  if (level == NO_LEVEL && cause != EPERM)
    return fail(error, "this kernel or sandbox has no perf_event_open; "
                       "use a kernel with CONFIG_PERF_EVENTS");
  /* The setting refuses with EACCES, but a filter comes first and may give any error. */
  if (level > HIGHEST_ALLOWING_LEVEL && cause == EACCES)
    return fail(error,
                REFUSES "kernel.perf_event_paranoid is %d; record as root, or run: "
                        "sudo sysctl kernel.perf_event_paranoid=2",
                level);
  if (prctl(PR_GET_SECCOMP) > 0)
    return fail(error, REFUSES "a seccomp filter forbids it, whatever kernel.perf_event_paranoid "
                               "allows; run bprof outside the sandbox, or start a Docker container "
                               "with --cap-add=PERFMON or --security-opt seccomp=unconfined");
  return fail(error,
              REFUSES "%s, though kernel.perf_event_paranoid allows it; "
                      "look in the log of SELinux or AppArmor, or record as root",
              g_strerror(cause));
}

bool refuse_events(const EventType *event, int cause, GError **error) {
  if (cause == EMFILE)
    return refuse_descriptors(0, error);
  if (event && event->type == PERF_TYPE_HARDWARE && cause == EBUSY)
    return fail(error, "cannot sample %s: another program has taken the counters; end it",
                event->name);
  if (event && event->type == PERF_TYPE_HARDWARE)
    return fail(error,
                "cannot sample %s: this machine has no hardware counter for that event, as most "
                "virtual machines have none; use --event=page-faults, or no --event for CPU time",
                event->name);
  if (cause == EACCES || cause == EPERM || cause == ENOSYS)
    return refuse_permission(cause, error);
  return fail(error, REFUSES "%s; sampling %s from outside needs Linux 4.1 or later",
              g_strerror(cause), event ? event->name : "CPU time");
}

bool refuse_target(pid_t pid, size_t descriptors, int cause, GError **error) {
  if (cause == EMFILE)
    return refuse_descriptors(descriptors, error);
  if (cause == ESRCH)
    return fail(error, "process %d has ended; name one that runs", pid);
  if (cause == EACCES || cause == EPERM)
    return fail(error,
                REFUSES "process %d is another user's, has more privileges than you, or has made "
                        "itself undumpable; record as root",
                pid);
  return fail(error, REFUSES "%s, for process %d; check the system's limits on memory and files",
              g_strerror(cause), pid);
}

bool refuse_rings(size_t bytes, int cause, GError **error) {
  enum { KIB = 1024, AMPLE_BYTES = 1 << 26 };
  if (cause != EPERM)
    return fail(error, "cannot map %zu KiB for the kernel's samples: %s; check ulimit -v",
                bytes / KIB, g_strerror(cause));
  return fail(error,
              "too little locked memory: the kernel's samples need %zu KiB, ulimit -l is %llu KiB, "
              "and your other recordings have used up kernel.perf_event_mlock_kb; "
              "end those, or raise the limit with: " RAISE_LIMIT "memlock=%d",
              bytes / KIB, limit_on(RLIMIT_MEMLOCK) / KIB, AMPLE_BYTES);
}
