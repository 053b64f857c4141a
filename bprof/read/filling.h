/* Steps that several readers take as they fill a profile. */
#ifndef BPROF_READ_FILLING_H
#define BPROF_READ_FILLING_H

#include "base/input.h"
#include "model/profile.h"

/* For a metric whose weights turn out not to be counts of samples. */
void metric_forget_sample_counts(Metric *metric);

/* Fails if a stack has more than MAX_STACK_DEPTH frames. `line` is 0 in a binary format. */
bool check_stack_depth(const Input *input, uint64_t line, size_t depth, GError **error);

#endif
