/* Works for MS in a handler that blocks all signals, and prints the true time. */
#include "common.h"

static double ms, total_ms;
static volatile sig_atomic_t urgent_signals;

static void busy_handler(int number) {
  (void)number;
  total_ms += spin(ms);
}

static void count_urgent(int number) {
  urgent_signals += number == SIGURG;
}

static void raise_urgent(int number) {
  (void)number;
  raise(SIGURG);
  CHECK(urgent_signals == 0);
}

static bool blocks_urgent(int number) {
  struct sigaction action;
  CHECK(sigaction(number, NULL, &action) == 0);
  return sigismember(&action.sa_mask, SIGURG);
}

static void handle(int number, sighandler_t handler) {
  struct sigaction action = {.sa_handler = handler};
  sigfillset(&action.sa_mask);
  CHECK(sigaction(number, &action, NULL) == 0 && blocks_urgent(number));
}

/* Before the profiler starts, like a library's constructor. */
static void handle_early(void) {
  handle(SIGUSR1, busy_handler);
}

__attribute__((section(".preinit_array"), used)) static void (*const early)(void) = handle_early;

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv) / 2;
  handle(SIGUSR2, busy_handler);
  raise(SIGUSR1);
  raise(SIGUSR2);
  signal(SIGUSR2, SIG_DFL);
  CHECK(blocks_urgent(SIGUSR1) && !blocks_urgent(SIGUSR2));

  /* Once the program has a use for the signal, the mask must hold. */
  handle(SIGUSR1, raise_urgent);
  signal(SIGURG, count_urgent);
  raise(SIGUSR1);
  CHECK(urgent_signals == 1 && blocks_urgent(SIGUSR1));
  printf("%f\n", total_ms);
}
