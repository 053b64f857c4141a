// Destructors must run however a thread ends, and the C++ runtime must keep its own unwinder.
#include "common.h"

#include <atomic>
#include <dlfcn.h>
#include <initializer_list>

static std::atomic<int> destroyed;
static std::atomic<bool> spinning;

struct Counted {
  ~Counted() {
    destroyed++;
  }
};

static void *throws(void *) {
  try {
    Counted counted;
    spin(2);
    throw 1;
  } catch (int) {
  }
  return nullptr;
}

static void *exits(void *) {
  Counted counted;
  spin(2);
  pthread_exit(nullptr);
}

static void *is_cancelled(void *) {
  Counted counted;
  for (spinning = true;; pthread_testcancel())
    spin(2);
}

static void print_home(const char *symbol) {
  Dl_info info = {};
  if (dladdr(dlsym(RTLD_DEFAULT, symbol), &info))
    printf("%s is in %s\n", symbol, info.dli_fname);
}

int main(int argc, char **argv) {
  int started = 0;
  while (clock_ms(CLOCK_PROCESS_CPUTIME_ID) < duration_ms(argc, argv))
    for (auto routine : {throws, exits, is_cancelled}) {
      pthread_t thread;
      spinning = false;
      CHECK(pthread_create(&thread, nullptr, routine, nullptr) == 0);
      while (routine == is_cancelled && !spinning)
        usleep(100);
      if (routine == is_cancelled)
        pthread_cancel(thread);
      pthread_join(thread, nullptr);
      CHECK(destroyed == ++started);
    }
  print_home("_Unwind_RaiseException");
  print_home("backtrace");
  puts("done");
}
