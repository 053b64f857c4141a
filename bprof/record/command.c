#include "record/command.h"

#include "base/errors.h"
#include "record/clock.h"
#include "record/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STATUS_CANNOT_RUN = 126, STATUS_NOT_FOUND = 127, STATUS_SIGNAL_BASE = 128 };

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

void command_release_signals(Command *command) {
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

/* Returns 0, or the errno of the failure. */
static int spawn(Command *command, char **words, char **environment) {
  /* With no descriptors to spare the command still runs, and only its status tells of a failure. */
  int report[2];
  if (pipe2(report, O_CLOEXEC) != 0)
    report[0] = report[1] = -1;
  command->pid = fork();
  if (command->pid == 0) {
    restore_signals(command);
    execvpe(words[0], words, environment);
    int failure = errno;
    G_GNUC_UNUSED ssize_t written = write(report[1], &failure, sizeof failure);
    _exit(status_of_failure(failure));
  }
  int cause = command->pid < 0 ? errno : 0;
  close(report[1]);
  if (command->pid > 0 && read(report[0], &cause, sizeof cause) > 0)
    waitpid(command->pid, NULL, 0);
  close(report[0]);
  return cause;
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

bool command_start(Command *command, char **words, char **environment, GError **error) {
  /* Orphans become ours: we learn when the run is over, and may still look at their stacks. */
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  command->strangers = proc_own_children();
  int cause = spawn(command, words, environment);
  if (cause != 0) {
    command->status = status_of_failure(cause);
    return fail_to_run(words[0], cause, error);
  }
  command->has_processes = true;
  witness_start(&command->witness);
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
    if (pid == command->pid)
      command->is_stopped = WIFSTOPPED(status) && !command->has_ended;
    if (WIFSTOPPED(status) || WIFCONTINUED(status))
      continue;
    if (pid == command->witness.pid) {
      witness_stop(&command->witness);
      continue;
    }
    if (command->strangers && g_hash_table_remove(command->strangers, GINT_TO_POINTER(pid)))
      continue;
    command->cpu_ns += nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    if (pid == command->pid && !command->has_ended) {
      command->has_ended = true;
      command->status =
          WIFSIGNALED(status) ? STATUS_SIGNAL_BASE + WTERMSIG(status) : WEXITSTATUS(status);
      witness_stop(&command->witness);
    }
  }
  command->has_processes = pid == 0 && !(command->has_ended && has_only_strangers(command));
}

static bool has_reached_command(Command *command, const siginfo_t *info) {
  int number = info->si_signo;
  bool is_from_keyboard =
      info->si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT || number == SIGTSTP);
  bool went_to_group = witness_received(&command->witness, number) || is_from_keyboard;
  return went_to_group && getpgid(command->pid) == getpgrp();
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
  else if (command->has_ended || number == SIGINT || number == SIGTERM || number == SIGQUIT)
    command->was_interrupted = true;
  if (!command->has_ended && !has_reached_command(command, info) && info->si_pid != command->pid &&
      !(number == SIGTSTP && was_continued()))
    kill(command->pid, number);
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
  bool is_in_front = foreground > 0 && foreground == getpgid(command->pid);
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
  pid_t group = getpgid(command->pid);
  int terminal = open_terminal();
  if (command->had_terminal && tcgetpgrp(terminal) == getpgrp())
    tcsetpgrp(terminal, group);
  close(terminal);
  kill(group == command->pid ? -group : command->pid, SIGCONT);
  command->is_stopped = false;
}

void command_wait(Command *command, int64_t timeout_ns) {
  struct timespec timeout = {timeout_ns / SECOND_NS, timeout_ns % SECOND_NS};
  siginfo_t info;
  int number = sigtimedwait(&command->watched, &info, &timeout);
  bool was_stopped = command->is_stopped;
  if (number == SIGCHLD)
    reap(command);
  else if (number == SIGCONT)
    relay_continuation(command);
  else if (number > 0 && number != SIGPIPE && number != SIGXFSZ)
    relay(command, &info);
  if (number == SIGTSTP ? command->is_stopped || command->has_ended
                        : command->is_stopped && !was_stopped)
    follow_stop(command);
}
