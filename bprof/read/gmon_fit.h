/* gmon.out holds no build id. What ties it to a program is that its histogram ends where the
 * program's code does. */
#ifndef BPROF_READ_GMON_FIT_H
#define BPROF_READ_GMON_FIT_H

#include "model/module.h"

/* False only if the program is sure not to have written a histogram of this address range. */
bool histogram_fits_program(uint64_t low, uint64_t high, const Module *program);

#endif
