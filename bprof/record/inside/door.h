/* Hands the roll to those processes of a run that may not open it: programs that were started as
 * another user. No other process gets it, so no other user can read or alter the profile. */
#ifndef BPROF_RECORD_INSIDE_DOOR_H
#define BPROF_RECORD_INSIDE_DOOR_H

/* A listening socket for the run in this directory, or -1. */
int door_open(const char *directory);

/* Answers all who wait. It never blocks. */
void door_answer(int door, int roll);

#endif
