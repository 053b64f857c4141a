#include "transform/thin.h"

#include "bmon_losses.h"
#include "model/rewrite.h"

#include <math.h>

typedef struct {
  double step;       /* the weight of one kept sample */
  double carried[2]; /* for positive and negative weights, which must not cancel */
  bool counts_samples;
} Thinner;

typedef struct {
  Thinner *metrics;
  guint count;
} Thinning;

/* Where samples were not counted, each stack stands for one. */
static Thinner thinner_for(const Metric *metric, unsigned period) {
  double weight = 0, samples = 0, stacks = 0;
  for (Id id = 0; id < metric->values->len; id++) {
    Value value = metric_value(metric, id);
    weight += fabs(value.weight);
    samples += value.samples;
    stacks += value.weight != 0;
  }
  double step = weight > 0 ? period * weight / (samples > 0 ? samples : stacks) : 1;
  return (Thinner){.step = step >= 1 ? round(step) : step, .counts_samples = samples > 0};
}

static bool thin_trace(G_GNUC_UNUSED Trace *trace, Value *values, void *data) {
  const Thinning *thinning = data;
  bool is_kept = false;
  for (guint metric = 0; metric < thinning->count; metric++) {
    Thinner *thinner = &thinning->metrics[metric];
    Value *value = &values[metric];
    double *carried = &thinner->carried[value->weight < 0];
    *carried += value->weight;
    double kept = trunc(*carried / thinner->step);
    *value = (Value){kept * thinner->step, thinner->counts_samples ? fabs(kept) : 0};
    *carried -= value->weight;
    is_kept |= kept != 0;
  }
  return is_kept;
}

void thin_samples(Profile *profile, unsigned period) {
  g_autofree Thinner *thinners = g_new(Thinner, profile->metrics->len);
  for (Id id = 0; id < profile->metrics->len; id++)
    thinners[id] = thinner_for(profile_metric(profile, id), period);
  profile_rewrite_traces(profile, thin_trace, &(Thinning){thinners, profile->metrics->len});
  for (Id id = 0; id < profile->metrics->len; id++) {
    profile_metric(profile, id)->unsampled += thinners[id].carried[0];
    metric_explain_loss(profile_metric(profile, id),
                        &(Loss){.cause = LOSS_THINNED, .weight = thinners[id].carried[0]});
    profile_metric(profile, id)->period *= period;
  }
}
