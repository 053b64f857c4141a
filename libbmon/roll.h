/* Finds the file that the processes of a recorded run share. bmon_sharing.h describes it. */
#ifndef BMON_ROLL_H
#define BMON_ROLL_H

/* Makes the roll of the run in this directory the store, if it can be had. */
void roll_join(const char *directory);

#endif
