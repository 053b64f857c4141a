#include "record/loop.h"

#include "record/clock.h"

#include <sys/signalfd.h>
#include <unistd.h>

/* How often we look for signals where there is no descriptor to spare for them. */
#define SIGNAL_CHECK_NS (10 * MILLISECOND_NS)

struct Loop {
  const GPtrArray *recorders;
  const sigset_t *signals;
  int signal_descriptor;
  GArray *polled; /* struct pollfd: that one, then each recorder's */
};

Loop *loop_new(const GPtrArray *recorders, const sigset_t *signals) {
  Loop loop = {.recorders = recorders,
               .signals = signals,
               .signal_descriptor = signalfd(-1, signals, SFD_CLOEXEC),
               .polled = g_array_new(FALSE, FALSE, sizeof(struct pollfd))};
  return g_memdup2(&loop, sizeof loop);
}

void loop_free(Loop *loop) {
  close(loop->signal_descriptor);
  g_array_unref(loop->polled);
  g_free(loop);
}

/* Returns the time by which the first of them needs attention again, or the deadline. */
static int64_t attend_to_recorders(const Loop *loop, int64_t deadline_ns) {
  for (guint i = 0; i < loop->recorders->len; i++) {
    Recorder *recorder = loop->recorders->pdata[i];
    if (!recorder->class->attend)
      continue;
    int64_t delay_ns = recorder->class->attend(recorder), now = now_ns();
    if (delay_ns < deadline_ns - now)
      deadline_ns = now + delay_ns;
  }
  return deadline_ns;
}

/* True if a signal may have come. */
static bool poll_descriptors(Loop *loop, int64_t timeout_ns) {
  g_array_set_size(loop->polled, 0);
  g_array_append_vals(loop->polled, &(struct pollfd){loop->signal_descriptor, POLLIN, 0}, 1);
  for (guint i = 0; i < loop->recorders->len; i++) {
    const GArray *own = ((Recorder *)loop->recorders->pdata[i])->descriptors;
    if (own)
      g_array_append_vals(loop->polled, own->data, own->len);
  }
  struct pollfd *polled = (struct pollfd *)loop->polled->data, *next = polled + 1;
  struct timespec timeout = {timeout_ns / SECOND_NS, timeout_ns % SECOND_NS};
  ppoll(polled, loop->polled->len, &timeout, NULL);
  for (guint i = 0; i < loop->recorders->len; i++) {
    GArray *own = ((Recorder *)loop->recorders->pdata[i])->descriptors;
    for (guint n = 0; own && n < own->len; n++)
      g_array_index(own, struct pollfd, n).revents = next++->revents;
  }
  return loop->signal_descriptor < 0 || polled[0].revents;
}

bool loop_wait(Loop *loop, int64_t deadline_ns, siginfo_t *info) {
  do {
    int64_t timeout_ns = attend_to_recorders(loop, deadline_ns) - now_ns();
    if (loop->signal_descriptor < 0)
      timeout_ns = MIN(timeout_ns, SIGNAL_CHECK_NS);
    if (poll_descriptors(loop, MAX(timeout_ns, 0)) &&
        sigtimedwait(loop->signals, info, &(struct timespec){0}) > 0)
      return true;
  } while (now_ns() < deadline_ns);
  return false;
}
