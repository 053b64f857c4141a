/* usage: family MS STEP... Takes each step in turn. */
#include "common.h"

static NOINLINE void work(double ms) {
  spin(ms);
}

static void in_child(double ms, bool by_exec, char *self) {
  pid_t child = fork();
  if (child == 0 && by_exec)
    execl(self, self, "50", ms > 0 ? "work" : NULL, NULL);
  if (child == 0) {
    work(ms);
    exit(0);
  }
  wait_for_success(child);
}

static void take_step(char **step, double ms, char **argv) {
#define IS(name) (strcmp(*step, name) == 0)
  if (IS("work"))
    work(ms);
  else if (IS("child") || IS("idle-child"))
    in_child(IS("child") ? ms : 0, false, argv[0]);
  else if (IS("spawn") || IS("idle-spawn"))
    in_child(IS("spawn") ? ms : 0, true, argv[0]);
  else if (IS("exec"))
    execl(argv[0], argv[0], argv[1], "work", NULL);
  else if (IS("wait")) /* says that it runs, and waits for the end of its input */
    CHECK(puts("ready") >= 0 && fflush(stdout) == 0 && getchar() == EOF);
  else if (IS("to-open"))
    CHECK(chdir("open") == 0);
  else if (IS("drop-root"))
    CHECK(setuid(65534) == 0);
  else if (IS("kill"))
    raise(SIGKILL);
  else if (IS("_exit"))
    _exit(0);
  else
    CHECK(!"a known step");
}

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++)
    take_step(&argv[i], duration_ms(argc, argv), argv);
}
