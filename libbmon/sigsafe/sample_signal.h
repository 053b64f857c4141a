/* Which signal carries the samples. We take one that the program has no use for, and step aside to
 * the next when it claims ours. Each thread follows in its own time; see sampling_follow_signal. */
#ifndef BMON_SIGSAFE_SAMPLE_SIGNAL_H
#define BMON_SIGSAFE_SAMPLE_SIGNAL_H

#include "system.h"

/* Puts `action` on the first signal that has no handler and is not among `claims`. Its mask is
 * replaced by one of all signals but the ignored ones. */
void sample_signal_start(const KernelAction *action, uint64_t claims);

int sample_signal(void);

/* Whether any of these signals, as a mask, is one that we may use, and is not yet claimed. */
bool sample_signal_minds(uint64_t signals);

/* The program has a use for these signals. If ours is among them and is not the last, we move. */
void sample_signal_claim(uint64_t signals);

/* Our handler stays on a signal that we have left, as other threads may still be sampled by it. */
bool sample_signal_is_held(int number);

/* Gives the program's action back to a signal that we have left, and that no thread uses. */
void sample_signal_release(int number);

/* Makes our handler on a held signal restart system calls if the program's would. */
void sample_signal_match_program(int number);

/* Whether the program has replaced our handler behind libc's back. */
bool sample_signal_was_taken(int number);

/* Keeps ignored_signals, and the mask of our handler, in line with a signal's action. Call it
 * before a handler is set, and after any other action is. */
void sample_signal_note_action(int number, sighandler_t handler);

/* Finds the ignored signals that have got a handler behind libc's back. */
void sample_signal_review_ignored(void);

#endif
