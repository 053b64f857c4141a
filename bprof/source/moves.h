/* Follows lines through edits, so that a base is compared with the same lines where they are now.
 * The old text is gone by then, so an export carries a short hash of each of its lines. */
#ifndef BPROF_SOURCE_MOVES_H
#define BPROF_SOURCE_MOVES_H

#include "model/profile.h"

/* Before an export: adds a comment with the fingerprint of each of the user's sampled sources. */
void fingerprints_save(Profile *profile);

/* After reading a base, before its paths are resolved: sets File.fingerprint from its comments. */
void fingerprints_load(Profile *base);

/* Before a base's file gets a path in another tree: fingerprints the old one if it is unchanged. */
void fingerprint_before_moving(const Profile *base, File *file);

/* Gives the base's frames today's line numbers; a line that is gone becomes 0. */
void follow_moved_lines(Profile *base, const Profile *current);

#endif
