/* The names of this architecture's system calls. */
#ifndef BPROF_RECORD_WALL_SYSTEM_CALLS_H
#define BPROF_RECORD_WALL_SYSTEM_CALLS_H

/* Interned. One that is newer than the headers that bprof was built with is named by its number. */
const char *system_call_name(long number);

#endif
