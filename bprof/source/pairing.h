/* Finds today's files and functions in a base that was built elsewhere or under another name. */
#ifndef BPROF_SOURCE_PAIRING_H
#define BPROF_SOURCE_PAIRING_H

#include "source/tree.h"

/* Where the base has the user's functions in another directory, moves its files to today's. */
void pair_files(Profile *base, const Profile *current, SourceTree *tree);

/* Pairs the functions that cannot be compared by file, as one profile or both know none. */
void pair_functions(Profile *base, const Profile *current);

#endif
