/* Writes the mappings, functions and locations of a pprof file. */
#ifndef BPROF_WRITE_PPROF_CODE_H
#define BPROF_WRITE_PPROF_CODE_H

#include "model/profile.h"
#include "write/pprof_stream.h"

/* Writes the locations that `is_used` marks, each with its Id plus one, and all that they need. */
void pprof_put_code(PprofStream *stream, const Profile *profile, const bool *is_used);

#endif
