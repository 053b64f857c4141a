/* Changes to entries that are already in a profile. Entries that become equal are joined, so ids
 * from before such a call mean nothing after it. */
#ifndef BPROF_MODEL_REWRITE_H
#define BPROF_MODEL_REWRITE_H

#include "model/profile.h"

/* Each edit changes a copy of one entry. Strings that it sets must be interned. */
void profile_rewrite_files(Profile *profile, void (*edit)(File *file, void *data), void *data);
void profile_rewrite_functions(Profile *profile, void (*edit)(Function *function, void *data),
                               void *data);

/* The edit returns false to drop the trace. It may change `values`, one for each metric, and
 * point the trace at locations of its own, which must last until its next call. */
typedef bool TraceEdit(Trace *trace, Value *values, void *data);
void profile_rewrite_traces(Profile *profile, TraceEdit *edit, void *data);

/* Orders the processes by their start. */
void profile_sort_processes(Profile *profile);

/* Gives each location that has no frames one of an is_unnamed function. */
void profile_name_unknown_code(Profile *profile);

/* Adds what `from` knows about a file, all but its path, to `into`. */
void file_absorb(File *into, const File *from);

#endif
