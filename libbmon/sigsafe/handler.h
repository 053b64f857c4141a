/* Takes samples. */
#ifndef BMON_SIGSAFE_HANDLER_H
#define BMON_SIGSAFE_HANDLER_H

#include "state.h"

/* Where libc's code is, and the two functions by which a program changes its mask through it. */
typedef struct {
  uintptr_t start, end, syscall, pthread_sigmask;
} LibcCode;

extern LibcCode libc_code;

/* The handler of SAMPLE_SIGNAL. It runs with every signal blocked. */
void handle_signal(int number, siginfo_t *info, void *context);

/* For the calling thread as it ends: its last stack gets a sample that is overdue, and its record
 * its final name. */
void settle_thread(Thread *thread);

#endif
