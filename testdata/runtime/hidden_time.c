/* usage: hidden_time MS CASE. Spends its time where libbmon cannot sample it. Built with -DLIBRARY,
 * it is the plug-in that it loads. */
#include "common.h"

#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <sys/prctl.h>

static void *work(void *ms) {
  spin(*(double *)ms);
  return NULL;
}

void work_in_thread(double ms);
void work_in_thread(double ms) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, work, &ms) == 0 && pthread_join(thread, NULL) == 0);
}

#ifdef LIBRARY
__attribute__((constructor)) static NOINLINE void construct(void) {
  if (getenv("CONSTRUCT"))
    spin(150);
}
#else
static void deep_bound(double ms) {
  void *plugin = dlopen("./plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  CHECK(plugin);
  ((void (*)(double))dlsym(plugin, "work_in_thread"))(ms);
}

static void no_timers(double ms) {
  struct sock_filter filter[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_timer_create, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
  CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){4, filter}) == 0);
  work_in_thread(ms);
}

static void blocked_behind_libc(double ms) {
  unsigned long all = -1UL;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  work(&ms);
}

static void taken_behind_libc(double ms) {
  unsigned long ignore[4] = {(unsigned long)SIG_IGN};
  for (int number = 1; number < NSIG; number++)
    syscall(SYS_rt_sigaction, number, ignore, NULL, sizeof *ignore);
  work(&ms);
}

int main(int argc, char **argv) {
#define CASE(name)                                                                                 \
  if (argc > 2 && strcmp(argv[2], #name) == 0)                                                     \
  name(duration_ms(argc, argv))
  CASE(deep_bound);
  CASE(no_timers);
  CASE(blocked_behind_libc);
  CASE(taken_behind_libc);
}
#endif
