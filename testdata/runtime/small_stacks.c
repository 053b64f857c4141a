/* Spins where there is no room for a signal: each stack here ends in a page that faults. */
#include "common.h"

#include <limits.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <ucontext.h>

static double ms;

static stack_t guarded_stack(size_t size) {
  size_t page = getpagesize();
  char *block = mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(block != MAP_FAILED && mprotect(block, page, PROT_NONE) == 0);
  return (stack_t){.ss_sp = block + page, .ss_size = size};
}

static NOINLINE void at_the_brink(void) {
  spin(ms);
}

static void *in_small_thread(void *unused) {
  pthread_attr_t attributes;
  char *low = NULL;
  size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstack(&attributes, (void **)&low, &size);
  pthread_attr_destroy(&attributes);
  volatile char filler[(char *)__builtin_frame_address(0) - low - 1024];
  filler[0] = 0;
  at_the_brink();
  return filler[0] ? NULL : unused;
}

static void in_context(void) {
  spin(ms);
}

static void in_handler(int number) {
  (void)number;
  spin(ms);
}

static NOINLINE void raises(void) {
  CHECK(raise(SIGUSR1) == 0);
}

static void with_own_altstack(size_t size) {
  stack_t own = guarded_stack(size), seen;
  CHECK(sigaltstack(NULL, &seen) == 0 && seen.ss_flags == SS_DISABLE);
  CHECK(sigaltstack(&own, NULL) == 0);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = in_handler, .sa_flags = SA_ONSTACK}, NULL);
  raises();
  CHECK(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, &seen) == 0);
  CHECK(seen.ss_sp == own.ss_sp && seen.ss_size == size && seen.ss_flags == 0);
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv) / 4;
  spin(0); /* binds clock_gettime while there is room for that */

  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  CHECK(pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
  CHECK(pthread_create(&thread, &attributes, in_small_thread, NULL) == 0);
  pthread_join(thread, NULL);

  ucontext_t back, context;
  getcontext(&context);
  context.uc_stack = guarded_stack(1024);
  context.uc_link = &back;
  makecontext(&context, in_context, 0);
  swapcontext(&back, &context);

  with_own_altstack(getauxval(AT_MINSIGSTKSZ) + 2048);
  with_own_altstack(1 << 20);
  puts("done");
}
