#include "cli/status_guard.h"

#include <sys/wait.h>
#include <unistd.h>

enum { HANDLER_STACK_SIZE = 1 << 16 };

static CommandOutcome outcome;

/* Signal-safe. It returns only if no command has been started. */
static void exit_as_command(void) {
  static const char MESSAGE[] = "bprof: crashed or ran out of memory, so there is no report; "
                                "the exit status is the command's\n";
  if (outcome.pid == 0)
    return;
  G_GNUC_UNUSED ssize_t written = write(STDERR_FILENO, MESSAGE, sizeof MESSAGE - 1);
  int status;
  if (outcome.has_ended)
    _exit(outcome.status);
  /* Nobody passes signals on any more, so they must be able to end this wait. */
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  if (waitpid(outcome.pid, &status, 0) > 0)
    _exit(shell_status(status));
}

static void on_crash(int signal_number) {
  exit_as_command();
  signal(signal_number, SIG_DFL);
  raise(signal_number);
}

/* libdw and libiberty call exit when they lack memory. */
static void on_exit_call(int status, G_GNUC_UNUSED void *data) {
  if (!outcome.has_ended || status != outcome.status)
    exit_as_command();
}

static void on_failed_write(G_GNUC_UNUSED int signal_number) {}

/* exec turns a handler back into the default, which is what the command is to get. */
static void replace_default(int signal_number, void (*handler)(int)) {
  struct sigaction given;
  if (sigaction(signal_number, NULL, &given) == 0 && given.sa_handler == SIG_DFL)
    sigaction(signal_number,
              &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK | SA_RESTART},
              NULL);
}

CommandOutcome *guard_command_status(void) {
  static const int CRASHES[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGXCPU};
  /* The crash may be that of an overflowed stack. */
  static char room[HANDLER_STACK_SIZE];
  stack_t given;
  if (sigaltstack(NULL, &given) == 0 && (given.ss_flags & SS_DISABLE))
    sigaltstack(&(stack_t){.ss_sp = room, .ss_size = sizeof room}, NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(CRASHES); i++)
    replace_default(CRASHES[i], on_crash);
  replace_default(SIGPIPE, on_failed_write);
  replace_default(SIGXFSZ, on_failed_write);
  on_exit(on_exit_call, NULL);
  return &outcome;
}
