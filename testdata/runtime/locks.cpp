// Threads that live inside the locks which a careless signal handler would take.
#include "common.h"

#include <atomic>
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdexcept>
#include <thread>
#include <vector>

static std::atomic<int> allocations_in_handlers;

extern "C" void *__libc_malloc(size_t size);

// The profiler's handler is the only one here, and runs on an alternate stack.
extern "C" void *malloc(size_t size) {
  stack_t stack = {};
  syscall(SYS_sigaltstack, nullptr, &stack);
  allocations_in_handlers += stack.ss_flags & SS_ONSTACK;
  return __libc_malloc(size);
}

static void trace() {
  void *frames[32];
  CHECK(backtrace(frames, 32) > 1);
}

static void iterate() {
  dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
}

static void throw_and_catch() {
  try {
    throw std::runtime_error("expected");
  } catch (const std::runtime_error &error) {
    CHECK(strcmp(error.what(), "expected") == 0);
  }
}

static void load_and_unload() {
  void *library = dlopen("libresolv.so.2", RTLD_NOW);
  CHECK(library && dlclose(library) == 0);
}

static void allocate() {
  void *volatile block = malloc(100000);
  free(block);
}

static void fork_and_wait() {
  pid_t child = fork();
  if (child == 0) {
    spin(0.3);
    _exit(0);
  }
  wait_for_success(child);
}

int main(int argc, char **argv) {
  double ms = duration_ms(argc, argv);
  std::vector<std::thread> threads;
  for (auto job : {trace, iterate, throw_and_catch, load_and_unload, allocate, fork_and_wait})
    threads.emplace_back([=] {
      do
        job();
      while (clock_ms(CLOCK_PROCESS_CPUTIME_ID) < ms);
    });
  for (auto &thread : threads)
    thread.join();
  printf("allocations in handlers: %d\n", allocations_in_handlers.load());
}
