/* The handler of SAMPLE_SIGNAL. It runs with every signal blocked. */
#ifndef BMON_SIGSAFE_HANDLER_H
#define BMON_SIGSAFE_HANDLER_H

#include <signal.h>

void handle_signal(int number, siginfo_t *info, void *context);

#endif
