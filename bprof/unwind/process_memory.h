/* Reads the memory of another process, which does not notice. */
#ifndef BPROF_UNWIND_PROCESS_MEMORY_H
#define BPROF_UNWIND_PROCESS_MEMORY_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/uio.h>

/* Sets errno. */
static inline bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size) {
  struct iovec local = {bytes, size}, remote = {(void *)address, size};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

#endif
