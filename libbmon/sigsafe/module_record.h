/* Describes modules in the profile, so that bprof can find their files, and tell whether they were
 * rebuilt. */
#ifndef BMON_SIGSAFE_MODULE_RECORD_H
#define BMON_SIGSAFE_MODULE_RECORD_H

#include "modules.h"

/* Its number in the profile, where it is added if new. 0 if that cannot be done now. */
unsigned module_number(const Module *module);

/* The same, but 0 if it has no record yet. */
unsigned known_module_number(const Module *module);
void modules_forget_numbers(void);

#endif
