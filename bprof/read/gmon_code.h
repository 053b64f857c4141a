/* The two things about a program's code that gmon.out cannot be understood without. */
#ifndef BPROF_READ_GMON_CODE_H
#define BPROF_READ_GMON_CODE_H

#include "model/module.h"

#include <glib.h>

typedef struct GmonCode GmonCode;

GmonCode *gmon_code_read(const Module *program);
void gmon_code_free(GmonCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GmonCode, gmon_code_free)

/* gmon.out holds no build id, but its histogram ends where the program's code does. False only if
 * the program is sure not to have written a histogram of this range. */
bool gmon_code_fits(const GmonCode *code, uint64_t low, uint64_t high);

/* True only if no function is known to start after `first` and up to `last`, and some do start. */
bool gmon_code_is_one_function(const GmonCode *code, uint64_t first, uint64_t last);

#endif
