// usage: shares MS KIND. Three named threads work 1:2:4, and print their CPU clocks before and
// after. With OpenMP one of them is the first thread, which has started the program by then.
#include "common.h"

#include <thread>
#include <threads.h>

static double ms;

static int work(void *index) {
  long i = (long)index;
  char name[16];
  snprintf(name, sizeof name, "worker-%ld", i);
  pthread_setname_np(pthread_self(), name);
  double before = thread_ms();
  spin(ms * (1 << i));
  printf("%s %f %f\n", name, before, thread_ms());
  return 7;
}

static NOINLINE void timed(long i) {
  CHECK(work((void *)i) == 7);
}

static void with_pthreads() {
  pthread_t threads[3];
  for (long i = 0; i < 3; i++)
    pthread_create(
        &threads[i], nullptr, [](void *index) { return timed((long)index), index; }, (void *)i);
  for (long i = 0; i < 3; i++) {
    void *result = nullptr;
    CHECK(pthread_join(threads[i], &result) == 0 && result == (void *)i);
  }
}

static void with_c11() {
  thrd_t threads[3];
  for (long i = 0; i < 3; i++)
    CHECK(thrd_create(&threads[i], work, (void *)i) == thrd_success);
  for (thrd_t thread : threads) {
    int result = 0;
    CHECK(thrd_join(thread, &result) == thrd_success && result == 7);
  }
}

static void with_std() {
  std::thread threads[] = {std::thread(timed, 0), std::thread(timed, 1), std::thread(timed, 2)};
  for (auto &thread : threads)
    thread.join();
}

static void with_openmp() {
#pragma omp parallel for num_threads(3) schedule(static, 1)
  for (long i = 0; i < 3; i++)
    timed(i);
}

int main(int argc, char **argv) {
  ms = duration_ms(argc, argv);
  CHECK(argc == 3);
  (strcmp(argv[2], "pthreads") == 0 ? with_pthreads
   : strcmp(argv[2], "c11") == 0    ? with_c11
   : strcmp(argv[2], "std") == 0    ? with_std
                                    : with_openmp)();
}
