/* The program's signal actions, where the kernel has ours in their place. That is so for a signal
 * that carries samples, and for every handler of the program's, which is entered through `relay`.
 */
#ifndef BMON_SIGSAFE_PROGRAM_ACTIONS_H
#define BMON_SIGSAFE_PROGRAM_ACTIONS_H

#include "system.h"

KernelAction program_action(int number);
void program_action_set(int number, KernelAction action);

/* What the program takes to be in place, when the kernel has `real` for a signal that is not ours.
 */
KernelAction program_action_behind(int number, KernelAction real);

/* Notes that the program's handler is about to run, lets samples into it, and jumps to it. */
void relay(int number, siginfo_t *info, void *context);

/* For a signal of the program's that our handler got: does what the kernel would have. Returns
 * whether a handler ran. */
bool program_action_perform(int number, siginfo_t *info, ucontext_t *context);

/* Sends such a signal again, to whom it was meant for. */
void send_again(siginfo_t *info);

#endif
