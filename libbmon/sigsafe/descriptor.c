#include "descriptor.h"

#include "state.h"

#include <errno.h>
#include <sched.h>
#include <sys/mman.h>

enum { HELPER_STACK_SIZE = 64 << 10 };

typedef struct {
  FileWork *work;
  void *argument;
  long result;
} Task;

/* This thread has a copy of the descriptor table, so the program loses nothing by the close. */
static int run_task(void *argument) {
  Task *task = argument;
  SYS(close, 0);
  task->result = task->work(task->argument);
  return 0;
}

long with_descriptor(FileWork *work, void *argument) {
  Task task = {work, argument, work(argument)};
  if (task.result != -EMFILE)
    return task.result;
  long stack = SYS(mmap, NULL, HELPER_STACK_SIZE, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
  if (stack < 0)
    return task.result;
  int saved_errno = errno;
  uint64_t mask = block_signals();
  /* With CLONE_VFORK, the call returns once the thread has ended. */
  clone(run_task, (char *)stack + HELPER_STACK_SIZE,
        CLONE_VM | CLONE_FS | CLONE_SIGHAND | CLONE_THREAD | CLONE_VFORK, &task);
  restore_signals(mask);
  errno = saved_errno;
  SYS(munmap, stack, HELPER_STACK_SIZE);
  return task.result;
}
