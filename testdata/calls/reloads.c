/* Each argument is a plug-in, which a thread of its own loads, calls and unloads 2000 times. With
 * -DLIBRARY=name it is such a plug-in. */
#include <dlfcn.h>
#include <pthread.h>

#ifdef LIBRARY
__attribute__((noinline)) static void LIBRARY(void) {
  __asm__ volatile("");
}

void enter(void) {
  LIBRARY();
}
#else
static void *reload(void *path) {
  for (int i = 0; i < 2000; i++) {
    void *plugin = dlopen(path, RTLD_NOW);
    ((void (*)(void))dlsym(plugin, "enter"))();
    dlclose(plugin);
  }
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t threads[argc];
  for (int i = 1; i < argc; i++)
    pthread_create(&threads[i], NULL, reload, argv[i]);
  for (int i = 1; i < argc; i++)
    pthread_join(threads[i], NULL);
}
#endif
