#include "libunwind_imports.h"

#include "arch.h"

#include <sys/auxv.h>

/* libunwind needs one address space, which is 130 KB on aarch64, and two small pools. */
enum { ARENA_SIZE = 384 << 10, ALIGNMENT = 16 };

jmp_buf libunwind_escape;

static _Noreturn void give_up(void) {
  _longjmp(libunwind_escape, 1);
}

/* The memory is zero, and is never given back. */
static void *take(size_t size) {
  static _Alignas(ALIGNMENT) char arena[ARENA_SIZE];
  static size_t used;
  if (size > ARENA_SIZE - used)
    give_up();
  void *block = arena + used;
  used += (size + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
  return block;
}

static void *take_array(size_t count, size_t size) {
  return take(count * size);
}

static void *take_pages(void *address, size_t size) {
  return take(size);
}

/* Release 1.8 maps its pools with a bare system call. */
static long system_call(long number, void *address, size_t size) {
  return number == SYS_mmap ? (long)take(size) : 0;
}

static long page_size(void) {
  return getauxval(AT_PAGESZ);
}

static int *own_errno(void) {
  static int value;
  return &value;
}

static long do_nothing(void) {
  return 0;
}

uintptr_t libunwind_import(const char *name) {
  /* A table of pointers would have to be relocated whenever a process starts. */
#define PROVIDE(import, function)                                                                  \
  if (strlen(name) == sizeof(import) - 1 && memcmp(name, import, sizeof(import)) == 0)             \
  return (uintptr_t)(function)
  PROVIDE("memcpy", memcpy);
  PROVIDE("__memcpy_chk", memcpy);
  PROVIDE("memmove", memmove);
  PROVIDE("memset", memset);
  PROVIDE("__memset_chk", memset);
  PROVIDE("malloc", take);
  PROVIDE("calloc", take_array);
  PROVIDE("mmap", take_pages);
  PROVIDE("mmap64", take_pages);
  PROVIDE("syscall", system_call);
  PROVIDE("getpagesize", page_size);
  PROVIDE("sysconf", page_size);
  PROVIDE("__errno_location", own_errno);
  /* Our lock and our signal mask do the work of its own. */
  PROVIDE("pthread_mutex_init", do_nothing);
  PROVIDE("pthread_mutex_lock", do_nothing);
  PROVIDE("pthread_mutex_unlock", do_nothing);
  PROVIDE("sigfillset", do_nothing);
  PROVIDE("sigprocmask", do_nothing);
  /* It prepares its local API with these. */
  PROVIDE("pipe2", do_nothing);
  PROVIDE("mincore", do_nothing);
  PROVIDE("getenv", do_nothing);
  return (uintptr_t)give_up;
}
