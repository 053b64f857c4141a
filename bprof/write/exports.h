/* The --export formats. Each writes the whole profile, with its shown metric where the format has
 * room for only one. Errors of the stream are the caller's to find. */
#ifndef BPROF_WRITE_EXPORTS_H
#define BPROF_WRITE_EXPORTS_H

#include "model/profile.h"

#include <stdio.h>

/* Needs addresses, not frames, so it also takes a profile that was not symbolized. */
bool write_bmon(const Profile *profile, FILE *out, GError **error);

bool write_pprof(const Profile *profile, FILE *out, GError **error);
bool write_pprof_uncompressed(const Profile *profile, FILE *out, GError **error);
bool write_folded(const Profile *profile, FILE *out, GError **error);
bool write_folded_lines(const Profile *profile, FILE *out, GError **error);
bool write_callgrind(const Profile *profile, FILE *out, GError **error);
bool write_dot(const Profile *profile, FILE *out, GError **error);

/* The shown metric must have times, counted from the start of the run. */
bool write_firefox(const Profile *profile, FILE *out, GError **error);

#endif
