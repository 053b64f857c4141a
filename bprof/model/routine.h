/* The machine code of one sampled function, or of one part of it. */
#ifndef BPROF_MODEL_ROUTINE_H
#define BPROF_MODEL_ROUTINE_H

#include "model/instruction.h"
#include "model/profile.h"

/* An instruction with what a listing shows of it. */
typedef struct {
  Instruction instruction; /* one of WORK_UNKNOWN stands for all bytes up to the next one */
  const char *text;        /* its assembly, or "unknown" */
  const char *target_name; /* interned: what it calls, or jumps to in another routine; or NULL */
  uint32_t first_frame, frame_count; /* in the routine's `frames`; see routine_frames */
} ListedInstruction;

typedef struct {
  Id module;
  uint64_t start, end;  /* ELF addresses; `end` is one past the last byte */
  const char *symbol;   /* interned and readable; it tells clones and cold parts apart; or NULL */
  GArray *instructions; /* ListedInstruction, by address and with no gaps; never empty */
  GArray *frames;
  GStringChunk *texts;
} Routine;

/* Adds an empty routine. Searching needs profile_sort_routines after the last one. */
Routine *profile_add_routine(Profile *profile, Id module, uint64_t start, uint64_t end);

void profile_sort_routines(Profile *profile);

static inline Routine *profile_routine(const Profile *profile, Id id) {
  return g_ptr_array_index(profile->routines, id);
}

static inline const ListedInstruction *routine_instruction(const Routine *routine, guint index) {
  return &g_array_index(routine->instructions, ListedInstruction, index);
}

/* At least one, and as in a Location: the innermost inlined function first. */
static inline const Frame *routine_frames(const Routine *routine, const ListedInstruction *listed) {
  return &g_array_index(routine->frames, Frame, listed->first_frame);
}

/* The physical function at the routine's start. */
Id routine_function(const Routine *routine);

/* The index of the instruction that covers an address, or NO_ID. */
Id routine_find_instruction(const Routine *routine, uint64_t address);

/* The routine that covers an address, or NO_ID. */
Id profile_find_routine(const Profile *profile, Id module, uint64_t address);

#endif
