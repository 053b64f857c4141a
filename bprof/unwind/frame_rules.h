/* How to get from a frame to its caller, by a file's .eh_frame or .debug_frame. Asking libdw takes
 * microseconds, so each address is asked about once, and its answer kept in a compact form. */
#ifndef BPROF_UNWIND_FRAME_RULES_H
#define BPROF_UNWIND_FRAME_RULES_H

#include "elf/elf_file.h"
#include "unwind/frame_role.h"

#include <elfutils/libdw.h>

typedef enum {
  RULE_AT_CFA,      /* the value is saved at the frame address plus `offset` */
  RULE_CFA,         /* it is the frame address plus `offset` */
  RULE_REGISTER,    /* it is that of register `base` plus `offset` */
  RULE_EXPRESSION,  /* `ops` compute it, or its address */
  RULE_UNSUPPORTED, /* it cannot be found */
} RuleKind;

typedef struct {
  uint8_t kind;   /* RuleKind */
  uint8_t number; /* of the register that it restores */
  uint16_t base;
  uint32_t op_count;
  union {
    int64_t offset;
    const Dwarf_Op *ops;
  };
} Rule;

typedef struct FrameRules {
  uint16_t role; /* FrameRole */
  uint16_t return_register;
  uint32_t count;
  Rule cfa;     /* the frame address: the caller's stack pointer before its call */
  Rule saved[]; /* registers without a rule keep their values */
} FrameRules;

typedef struct RuleCache RuleCache;

/* `file` must outlive the result, and may lose its debug sections to it. */
RuleCache *rule_cache_new(const ElfFile *file);
void rule_cache_free(RuleCache *cache);

/* The rules at an ELF address, which the cache owns; or NULL. */
const FrameRules *rule_cache_find(RuleCache *cache, uint64_t address);

#endif
