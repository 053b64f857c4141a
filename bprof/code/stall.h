/* From the instruction that a clock's interrupt reports to the one that was slow.
 *
 * An x86 processor finishes its oldest instruction before it takes an interrupt, and reports the
 * next one. So the slow one is that which ran just before. doc/stalls.md has the rules. */
#ifndef BPROF_CODE_STALL_H
#define BPROF_CODE_STALL_H

#include "elf/elf_file.h"
#include "model/instruction.h"

typedef enum {
  STALL_FOUND,
  STALL_ELSEWHERE, /* in another function, or at one of several indirect jumps */
  STALL_UNCLEAR,
} StallFinding;

typedef struct {
  uint32_t instruction; /* an index; unless it was found, the one that was reported */
  Work work;
  StallFinding finding;
} Stall;

typedef struct StallFinder StallFinder;

/* `instructions` is from sweep_code, and `samples` says how often each was reported. Both must
 * outlive the result. */
StallFinder *stall_finder_new(GArray *instructions, const double *samples, const ElfFile *file);
void stall_finder_free(StallFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(StallFinder, stall_finder_free)

Stall find_stall(const StallFinder *finder, uint32_t reported);

#endif
