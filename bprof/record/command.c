#include "record/command.h"

#include "base/errors.h"
#include "record/clock.h"
#include "record/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127 };

static const int relayed_signals[] = {SIGINT,  SIGTERM, SIGHUP,  SIGQUIT,
                                      SIGUSR1, SIGUSR2, SIGALRM, SIGTSTP};

void command_hold_signals(Command *command) {
  sigemptyset(&command->watched);
  for (size_t i = 0; i < G_N_ELEMENTS(relayed_signals); i++)
    sigaddset(&command->watched, relayed_signals[i]);
  sigaddset(&command->watched, SIGCHLD);
  sigaddset(&command->watched, SIGCONT);
  /* Our own failed writes must not end us while the command runs. */
  sigaddset(&command->watched, SIGPIPE);
  sigaddset(&command->watched, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &command->watched, &command->given_mask);
  /* With SIGCHLD ignored, the kernel would discard the exit status. */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &command->given_child_action);
}

static void restore_signals(const Command *command) {
  sigaction(SIGCHLD, &command->given_child_action, NULL);
  sigprocmask(SIG_SETMASK, &command->given_mask, NULL);
}

void command_restore_signals(Command *command) {
  witness_stop(&command->witness);
  prctl(PR_SET_CHILD_SUBREAPER, 0);
  g_clear_pointer(&command->strangers, g_hash_table_unref);
  /* Signals that were meant for the command must not cost the user the report. */
  while (sigtimedwait(&command->watched, NULL, &(struct timespec){0}) > 0)
    continue;
  restore_signals(command);
}

static int status_of_failure(int cause) {
  return cause == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static bool fail_to_run(const char *name, int cause, GError **error) {
  bool exists = g_file_test(name, G_FILE_TEST_IS_REGULAR), is_path = strchr(name, '/');
  if (cause != ENOENT)
    return fail(error, "cannot run %s: %s; check that it is an executable file", name,
                g_strerror(cause));
  if (exists && is_path)
    return fail(error, "cannot run %s: its interpreter was not found; check its #! line", name);
  if (exists)
    return fail(error, "%s: command not found in PATH; write ./%s", name, name);
  return fail(error, "%s: command not found; check the name%s", name, is_path ? "" : " and PATH");
}

/* The child's part. It ends without running the command if we close the line first, or die. */
static G_NORETURN void run_when_released(const Command *command, int line, char **words,
                                         char **environment) {
  char permission;
  if (line >= 0 && read(line, &permission, 1) != 1)
    _exit(STATUS_CANNOT_RUN);
  restore_signals(command);
  execvpe(words[0], words, environment);
  int failure = errno;
  G_GNUC_UNUSED ssize_t written = write(line, &failure, sizeof failure);
  _exit(status_of_failure(failure));
}

bool command_fork(Command *command, char **words, char **environment, GError **error) {
  /* Orphans become ours: we learn when the run is over, and may still look at their stacks. */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if (!command->strangers)
    command->strangers = proc_own_children();
  /* With no descriptors to spare the command still runs, and only its status tells of a failure. */
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    ends[0] = ends[1] = -1;
  pid_t pid = fork();
  if (pid == 0) {
    close(ends[0]);
    run_when_released(command, ends[1], words, environment);
  }
  int cause = errno;
  close(ends[1]);
  if (pid < 0) {
    close(ends[0]);
    command->outcome->status = STATUS_CANNOT_RUN;
    return fail(error, "cannot start %s: %s; check ulimit -u and the free memory", words[0],
                g_strerror(cause));
  }
  command->line = ends[0];
  command->target = (Target){.pid = pid, .name = words[0], .has_processes = true};
  return true;
}

void command_cancel(Command *command) {
  close(command->line);
  waitpid(command->target.pid, NULL, 0);
}

bool command_release(Command *command, GError **error) {
  int cause;
  send(command->line, "", 1, MSG_NOSIGNAL);
  if (read(command->line, &cause, sizeof cause) == sizeof cause) {
    command_cancel(command);
    command->outcome->status = status_of_failure(cause);
    return fail_to_run(command->target.name, cause, error);
  }
  close(command->line);
  command->outcome->pid = command->target.pid;
  witness_start(&command->witness);
  command->target.witness = command->witness.pid;
  return true;
}

static double nanoseconds(struct timeval time) {
  return time.tv_sec * 1e9 + time.tv_usec * 1e3;
}

static bool has_only_strangers(const Command *command) {
  g_autoptr(GHashTable) children = proc_own_children();
  return children && command->strangers &&
         g_hash_table_size(children) == g_hash_table_size(command->strangers);
}

static void reap(Command *command) {
  int status;
  struct rusage usage;
  pid_t pid;
  while ((pid = wait4(-1, &status, WNOHANG | WUNTRACED | WCONTINUED, &usage)) > 0) {
    if (pid == command->target.pid)
      command->is_stopped = WIFSTOPPED(status) && !command->target.has_ended;
    if (WIFSTOPPED(status) || WIFCONTINUED(status))
      continue;
    if (pid == command->witness.pid) {
      witness_stop(&command->witness);
      continue;
    }
    if (command->strangers && g_hash_table_remove(command->strangers, GINT_TO_POINTER(pid)))
      continue;
    command->target.cpu_ns += nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    if (pid == command->target.pid && !command->target.has_ended) {
      command->target.has_ended = true;
      command->target.end_ns = clock_ns(CLOCK_REALTIME);
      command->outcome->status = shell_status(status);
      command->outcome->has_ended = true;
      witness_stop(&command->witness);
    }
  }
  command->target.has_processes =
      pid == 0 && !(command->target.has_ended && has_only_strangers(command));
}

static bool has_reached_command(Command *command, const siginfo_t *info) {
  int number = info->si_signo;
  bool is_from_keyboard =
      info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGTSTP);
  bool went_to_group = witness_received(&command->witness, number) || is_from_keyboard;
  return went_to_group && getpgid(command->target.pid) == getpgrp();
}

/* Whether a stop has been called off already. Another stop signal would discard this news. */
static bool was_continued(void) {
  sigset_t pending;
  return sigpending(&pending) == 0 && sigismember(&pending, SIGCONT);
}

static void relay(Command *command, const siginfo_t *info) {
  int number = info->si_signo;
  if (number == SIGTSTP)
    command->was_asked_to_stop = true;
  else if (command->target.has_ended || number == SIGINT || number == SIGTERM || number == SIGQUIT)
    command->target.was_interrupted = true;
  if (!command->target.has_ended && !has_reached_command(command, info) &&
      info->si_pid != command->target.pid && !(number == SIGTSTP && was_continued()))
    kill(command->target.pid, number);
}

/* Where no shell could continue us, the kernel discards this signal. */
static void stop_self(void) {
  sigset_t stop;
  sigemptyset(&stop);
  sigaddset(&stop, SIGTSTP);
  raise(SIGTSTP);
  sigprocmask(SIG_UNBLOCK, &stop, NULL);
  sigprocmask(SIG_BLOCK, &stop, NULL);
}

static int open_terminal(void) {
  return open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

/* The shell sees only us, so we stop when the command does, and no sooner: it may have a screen to
 * restore first, or decline. One that is stopped from outside, away from a shell, is not followed,
 * since nobody would continue us. */
static void follow_stop(Command *command) {
  int terminal = open_terminal();
  pid_t foreground = tcgetpgrp(terminal);
  close(terminal);
  bool is_in_front = foreground > 0 && foreground == getpgid(command->target.pid);
  command->had_terminal = is_in_front && foreground != getpgrp();
  if ((command->was_asked_to_stop || (is_in_front && getpgrp() == getpid())) && !was_continued())
    stop_self();
  command->was_asked_to_stop = false;
}

/* A command that is still stopped was not in the group that the signal went to. */
static void relay_continuation(Command *command) {
  command->was_asked_to_stop = false;
  reap(command);
  if (!command->is_stopped)
    return;
  pid_t group = getpgid(command->target.pid);
  int terminal = open_terminal();
  if (command->had_terminal && tcgetpgrp(terminal) == getpgrp())
    tcsetpgrp(terminal, group);
  close(terminal);
  kill(group == command->target.pid ? -group : command->target.pid, SIGCONT);
  command->is_stopped = false;
}

void command_take_signal(Command *command, const siginfo_t *info) {
  int number = info->si_signo;
  bool was_stopped = command->is_stopped;
  if (number == SIGCHLD)
    reap(command);
  else if (number == SIGCONT)
    relay_continuation(command);
  else if (number != SIGPIPE && number != SIGXFSZ)
    relay(command, info);
  if (number == SIGTSTP ? command->is_stopped || command->target.has_ended
                        : command->is_stopped && !was_stopped)
    follow_stop(command);
  command->target.witness = command->witness.pid;
}

double command_cpu_ns(const Command *command) {
  g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
  proc_add_children(getpid(), getpid(), pids);
  double cpu_ns = command->target.cpu_ns;
  for (guint i = 0; i < pids->len; i++) {
    pid_t pid = g_array_index(pids, pid_t, i);
    if (command->strangers && g_hash_table_contains(command->strangers, GINT_TO_POINTER(pid)))
      continue;
    cpu_ns += proc_cpu_ns(pid);
    proc_add_all_children(pid, pids);
  }
  return cpu_ns;
}
