/* Allocates known amounts on marked lines. The first argument names the scene. */
#include "common.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum { KB = 1000, MB = 1000 * KB, THREADS = 4 };

/* Storing here keeps the compiler from dropping an allocation. */
static void *volatile kept;

static void release(void *block) {
  kept = block;
  free(block);
}

static NOINLINE void *churn(void *unused) {
  for (int i = 0; i < 100000; i++)
    release(malloc(KB)); /* churn */
  return unused;
}

static NOINLINE void swell(void) {
  static void *blocks[500];
  for (int i = 0; i < 500; i++)
    blocks[i] = malloc((size_t)100 * KB); /* swell */
  for (int i = 0; i < 500; i++)
    release(blocks[i]);
}

static NOINLINE void leak(void) {
  for (int i = 0; i < 2000; i++)
    kept = malloc((size_t)5 * KB); /* leak */
}

static void use_each_function(void) {
  void *block;
  release(calloc(3, 100));                     /* calloc */
  release(aligned_alloc(64, 640));             /* aligned_alloc */
  release(memalign(32, 50));                   /* plain memalign */
  release(valloc(70));                         /* valloc */
  release(strdup("nine byte"));                /* strdup */
  CHECK(posix_memalign(&block, 128, 90) == 0); /* posix_memalign */
  block = realloc(block, 5000);                /* first realloc */
  CHECK(block);
  kept = reallocarray(block, 7, 1000); /* reallocarray */
  volatile size_t too_much = SIZE_MAX / 2;
  errno = 0;
  CHECK(!realloc(kept, too_much) && errno == ENOMEM); /* refused */
  CHECK(malloc_usable_size(kept) >= 7000);
  CHECK(mmap(NULL, MB, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED); /* mmap */
}

static void *free_all(void *blocks) {
  for (int i = 0; i < 1000; i++)
    release(((void **)blocks)[i]);
  return NULL;
}

static void use_threads(void) {
  static void *handed[1000];
  for (int i = 0; i < 1000; i++)
    handed[i] = malloc(KB); /* handed over */
  pthread_t threads[THREADS + 1];
  for (int i = 0; i <= THREADS; i++)
    CHECK(pthread_create(&threads[i], NULL, i ? churn : free_all, handed) == 0);
  for (int i = 0; i <= THREADS; i++)
    pthread_join(threads[i], NULL);
}

static void use_children(char *self) {
  void *inherited = kept = malloc(MB); /* before the fork */
  for (int execs = 0; execs < 2; execs++) {
    pid_t child = fork();
    if (child == 0) {
      release(inherited);
      if (execs)
        execl(self, self, "leak", NULL);
      leak();
      exit(0);
    }
    wait_for_success(child);
  }
}

int main(int argc, char **argv) {
  const char *scene = argc > 1 ? argv[1] : "";
  if (strcmp(scene, "functions") == 0) {
    use_each_function();
  } else if (strcmp(scene, "threads") == 0) {
    use_threads();
  } else if (strcmp(scene, "children") == 0) {
    use_children(argv[0]);
  } else if (strcmp(scene, "leak") == 0) {
    leak();
  } else {
    churn(NULL);
    swell();
    leak();
    spin(100); /* spin */
  }
  if (strcmp(scene, "hold") == 0) {
    dprintf(STDOUT_FILENO, "holding %d\n", getpid());
    getchar();
  }
  if (strcmp(scene, "killed") == 0)
    raise(SIGKILL);
}
