/* Finds the caller of code that has no unwind data, where that is certain. */
#ifndef BMON_SIGSAFE_BARE_CODE_H
#define BMON_SIGSAFE_BARE_CODE_H

#include "modules.h"
#include "rule.h"

/* For a thread that was interrupted at `pc`, in `module`. False unless the stack holds the return
 * address of a call that entered this very code, just where the code's own pushes leave it. */
bool find_bare_leaf_rule(const Module *module, uintptr_t pc, uintptr_t sp, Rule *rule);

/* For any frame that goes on at `pc`. False unless the code there is plainly a function's end. */
bool find_epilogue_rule(const Module *module, uintptr_t pc, Rule *rule);

#endif
