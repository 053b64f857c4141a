/* Tells apart threads that the program gave no name, by the functions that they were started in. */
#ifndef BPROF_TRANSFORM_START_ROUTINES_H
#define BPROF_TRANSFORM_START_ROUTINES_H

#include "model/profile.h"

/* Sets each thread's has_inherited_name, and the start_routine that its whole stacks show. The
 * profile must be symbolized. */
void find_start_routines(Profile *profile);

#endif
