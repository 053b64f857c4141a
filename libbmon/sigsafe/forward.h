/* The program may use SAMPLE_SIGNAL too. Its action is kept here, and gets its own signals only. */
#ifndef BMON_SIGSAFE_FORWARD_H
#define BMON_SIGSAFE_FORWARD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

const struct sigaction *program_action(void);
void set_program_action(const struct sigaction *action);
bool program_has_handler(void);

/* The signals that the kernel knows are the first word of a sigset_t. */
static inline uint64_t signal_bit(int number) {
  return UINT64_C(1) << (number - 1);
}

static inline bool has_signal(const sigset_t *set, int number) {
  return set->__val[0] & signal_bit(number);
}

/* Nobody blocks SIGSTKFLT for its own sake, so it marks a set that was filled wholesale. */
static inline bool is_wholesale(const sigset_t *set) {
  return has_signal(set, SIGSTKFLT);
}

/* Treats a signal that is not ours as the kernel would have. */
void forward_signal(int number, siginfo_t *info, ucontext_t *context);

#endif
