#include "read/filling.h"

#include "base/errors.h"

#include <inttypes.h>

void metric_forget_sample_counts(Metric *metric) {
  for (guint i = 0; i < metric->values->len; i++)
    g_array_index(metric->values, Value, i).samples = 0;
}

bool check_stack_depth(const Input *input, uint64_t line, size_t depth, GError **error) {
  if (depth <= MAX_STACK_DEPTH)
    return true;
  g_autofree char *where = line ? g_strdup_printf(" at line %" PRIu64, line) : g_strdup("");
  return fail(error, "%s has a stack%s deeper than the limit of %d frames; record fewer frames",
              input_name(input), where, MAX_STACK_DEPTH);
}
