/* usage: exec_chain COUNT. Spins and execs itself, every other time with all signals blocked behind
 * libc's back. The last step is a program that knows nothing of the profiler. */
#include "common.h"

int main(int argc, char **argv) {
  long left = (long)duration_ms(argc, argv);
  unsigned long mask = left % 2 ? ~0UL : 0;
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
  spin(left <= 2 ? 15 : 0.15);
  char count[32], *no_variables[] = {NULL};
  snprintf(count, sizeof count, "%ld", left - 1);
  if (left > 1)
    execl(argv[0], argv[0], count, NULL);
  else
    execle("/bin/sh", "sh", "-c", "/bin/true; echo done", NULL, no_variables);
  return 1;
}
