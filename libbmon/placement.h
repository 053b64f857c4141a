/* Gives the finished profile its place and name. */
#ifndef BMON_PLACEMENT_H
#define BMON_PLACEMENT_H

#include <stdbool.h>

/* `quiet` says that no thread is still writing, so the file's spare room can go. */
void place_profile(bool quiet);

#endif
