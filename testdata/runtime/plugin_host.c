/* Runs plug-in A for MS, and then B, at the same address, for twice that. */
#include "common.h"

#include <dlfcn.h>

static NOINLINE void *run(const char *path, const char *name, double ms) {
  void *library = dlopen(path, RTLD_NOW);
  CHECK(library && chdir("/") == 0);
  void (*function)(double) = (void (*)(double))dlsym(library, name);
  function(ms);
  CHECK(dlclose(library) == 0);
  return (void *)function;
}

int main(int argc, char **argv) {
  char home[4096];
  CHECK(getcwd(home, sizeof home));
  void *a = run("./a.so", "plugin_a", duration_ms(argc, argv));
  CHECK(chdir(home) == 0);
  void *b = run("./b.so", "plugin_b", 2 * duration_ms(argc, argv));
  CHECK(chdir(home) == 0);
  puts(a == b ? "same address" : "moved");
}
