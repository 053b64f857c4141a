/* Takes samples. */
#ifndef BMON_SIGSAFE_HANDLER_H
#define BMON_SIGSAFE_HANDLER_H

#include <signal.h>

/* The handler of the signals that carry samples. It runs with every signal blocked. */
void handle_signal(int number, siginfo_t *info, void *context);

#endif
