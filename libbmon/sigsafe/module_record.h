/* Describes modules in the profile, so that bprof can find their files, and tell whether they were
 * rebuilt. */
#ifndef BMON_SIGSAFE_MODULE_RECORD_H
#define BMON_SIGSAFE_MODULE_RECORD_H

#include "modules.h"

/* Its number in the profile, where it is added if new. 0 if that cannot be done now. */
unsigned module_number(const Module *module);
void modules_forget_numbers(void);

#endif
