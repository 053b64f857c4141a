#include "record/attachment.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/clock.h"
#include "record/proc.h"

#include <errno.h>
#include <unistd.h>

/* How often we look whether the process has ended, and show progress. */
#define CHECK_NS (50 * MILLISECOND_NS)

static bool refuse_other_user(pid_t pid, GError **error) {
  return fail(error,
              "cannot attach to process %d: it belongs to another user; "
              "run bprof as that user, or as root",
              pid);
}

static bool find_target(Target *target, pid_t pid, GError **error) {
  ThreadStatus status;
  if (!proc_status(pid, pid, &status)) {
    /* /proc may be mounted so as to hide other users' processes. */
    if (kill(pid, 0) == 0)
      return fail(error, "cannot attach to process %d: /proc does not show it; mount /proc", pid);
    if (errno == EPERM)
      return refuse_other_user(pid, error);
    return fail(error, "cannot attach to process %d: no such process; pgrep or ps finds its id",
                pid);
  }
  if (status.pid != pid)
    note_info("%d is a thread of process %d, which is recorded whole", pid, status.pid);
  pid = status.pid;
  if (proc_has_ended(pid))
    return fail(error,
                "cannot attach to process %d: it has ended, and its parent has yet to wait "
                "for it; start it again",
                pid);
  if (!proc_may_examine(pid))
    return !status.has_our_ids
               ? refuse_other_user(pid, error)
               : fail(error,
                      "cannot attach to process %d: it is not dumpable, or has privileges "
                      "that bprof lacks; run bprof as root",
                      pid);
  char name[THREAD_NAME_SIZE] = "";
  proc_thread_name(pid, pid, name);
  *target = (Target){.pid = pid, .name = intern(name), .is_attached = true, .has_processes = true};
  return true;
}

bool attachment_begin(Attachment *attachment, pid_t pid, GError **error) {
  if (!find_target(&attachment->target, pid, error))
    return false;
  sigemptyset(&attachment->watched);
  sigaddset(&attachment->watched, SIGINT);
  sigaddset(&attachment->watched, SIGTERM);
  /* Under nohup, the recording goes on when the terminal closes. */
  struct sigaction on_hangup;
  if (sigaction(SIGHUP, NULL, &on_hangup) == 0 && on_hangup.sa_handler != SIG_IGN)
    sigaddset(&attachment->watched, SIGHUP);
  sigprocmask(SIG_BLOCK, &attachment->watched, &attachment->given_mask);
  return true;
}

void attachment_end(Attachment *attachment) {
  /* A second Ctrl-C, given while the profile was written, must not cost the user the report. */
  while (sigtimedwait(&attachment->watched, NULL, &(struct timespec){0}) > 0)
    continue;
  sigprocmask(SIG_SETMASK, &attachment->given_mask, NULL);
}

/* A server's master process is often idle, while the workers that it has forked are not. */
static void note_earlier_children(const Target *target) {
  enum { MOST_NAMED = 8 };
  g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_add_all_children(target->pid, children);
  g_autoptr(GString) ids = g_string_new(NULL);
  unsigned count = 0;
  for (guint i = 0; i < children->len; i++) {
    pid_t child = g_array_index(children, pid_t, i);
    if (child == getpid() || proc_has_ended(child))
      continue;
    if (count++ < MOST_NAMED)
      g_string_append_printf(ids, " %d", child);
  }
  if (count > 0)
    note_info("the children that %s has already are not recorded; attach to each by its id:%s%s",
              target->name, ids->str, count > MOST_NAMED ? " ..." : "");
}

static void show_progress(int64_t elapsed_ns, int64_t duration_ns) {
  g_autofree char *activity = g_strdup_printf("recording, %d s", (int)(elapsed_ns / SECOND_NS));
  note_progress(activity, elapsed_ns, duration_ns);
}

void attachment_await(Attachment *attachment, Loop *loop, int64_t duration_ns) {
  Target *target = &attachment->target;
  if (duration_ns)
    note_info("recording %s (%d) for %g s (Ctrl-C reports now)", target->name, target->pid,
              (double)duration_ns / SECOND_NS);
  else
    note_info("recording %s (%d) until it ends (Ctrl-C reports now)", target->name, target->pid);
  note_earlier_children(target);
  int64_t start_ns = now_ns(), end_ns = duration_ns ? start_ns + duration_ns : INT64_MAX;
  for (int64_t now = start_ns; now < end_ns && !target->has_ended && !target->was_interrupted;
       now = now_ns()) {
    show_progress(now - start_ns, duration_ns);
    target->was_interrupted = loop_wait(loop, MIN(now + CHECK_NS, end_ns), &(siginfo_t){0});
    target->has_ended = proc_has_ended(target->pid);
  }
  target->has_processes = !target->has_ended;
}
