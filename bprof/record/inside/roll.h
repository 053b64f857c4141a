/* Our side of the roll: the file in which every process of a run enters itself. bmon_sharing.h has
 * its layout. Processes of other users may write to it, so all that it says is checked. */
#ifndef BPROF_RECORD_INSIDE_ROLL_H
#define BPROF_RECORD_INSIDE_ROLL_H

#include "base/input.h"
#include "bmon_sharing.h"

#include <sys/types.h>

typedef struct Roll Roll;

/* The error gives the bare cause. */
Roll *roll_create(const char *directory, GError **error);
void roll_free(Roll *roll);

int roll_descriptor(const Roll *roll);

/* What the latest program with this process id says of itself now. False if there is none. */
bool roll_find(Roll *roll, pid_t pid, BmonProcess *entry);

/* The BmonProcess of all programs, in the order in which they began. A moved one has the kind
 * BMON_MOVED. */
GArray *roll_entries(Roll *roll);

/* The process's CPU clock when it last updated this entry, in microseconds and modulo 2^32. */
static inline uint32_t entry_clock_us(const BmonProcess *entry) {
  return entry->cpu_before_us + (uint32_t)((entry->cpu_ns + entry->paused_ns) / 1000);
}

/* Tells the processes that still run to stop sampling. */
void roll_end(Roll *roll);

/* Gives libbmon's warnings as our own. Returns whether there were any. */
bool roll_pass_on_warnings(const Roll *roll);

/* Its bytes, if the command has removed the file; else NULL. */
Input *roll_open_if_removed(const Roll *roll);

/* Whether the run in this directory has neither a bprof nor a process left, and had none by then.
 */
bool roll_was_over_by(const char *directory, int64_t moment_ns);

#endif
