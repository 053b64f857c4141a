#include "symbol/sites.h"

#include "model/rewrite.h"

/* A trace with no counts stands for one sample at least. */
static double sample_count(const Profile *profile, Id trace) {
  double samples = 1;
  for (Id id = 0; id < profile->metrics->len; id++)
    samples = MAX(samples, metric_value(profile_metric(profile, id), trace).samples);
  return samples;
}

Site *survey_sites(const Profile *profile) {
  Site *sites = g_new(Site, profile->locations->len);
  for (Id id = 0; id < profile->locations->len; id++)
    sites[id] = (Site){.stall = NO_ID};
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    sites[trace->locations[0]].is_leaf = true;
    if (trace->is_past_stall)
      sites[trace->locations[0]].samples_past_stall += sample_count(profile, id);
    if (trace->is_past_stall && trace->depth > 1)
      sites[trace->locations[1]].is_last_caller = true;
    for (uint32_t i = 1; i < trace->depth; i++)
      sites[trace->locations[i]].is_caller = true;
  }
  return sites;
}

typedef struct {
  const Profile *profile;
  const Site *sites;
  GArray *stack;
} Mover;

/* A page fault reports the very instruction that caused it. */
static bool is_surely_past_stall(const Mover *mover, const Trace *trace, const Site *site) {
  bool may_be_fault = trace->may_be_fault || !profile_allows(mover->profile, CORRECTION_ALL_STALLS);
  return trace->is_past_stall && !(may_be_fault && site->can_fault);
}

/* A direct call to elsewhere reached the leaf's function through a stub or a tail call. */
static bool was_just_called(const Mover *mover, const Trace *trace) {
  if (!mover->sites[trace->locations[0]].is_entry || trace->depth < 2)
    return false;
  const Location *leaf = profile_location(mover->profile, trace->locations[0]);
  const Location *caller = profile_location(mover->profile, trace->locations[1]);
  const Site *call = &mover->sites[trace->locations[1]];
  return call->is_call && (!call->call_target ||
                           (call->call_target == leaf->address && caller->module == leaf->module));
}

static void replace_leaf(const Mover *mover, Trace *trace, Id leaf) {
  g_array_append_vals(g_array_set_size(mover->stack, 0), trace->locations, trace->depth);
  g_array_index(mover->stack, Id, 0) = leaf;
  trace->locations = &g_array_index(mover->stack, Id, 0);
}

static void step_back(const Mover *mover, Trace *trace, const Site *site) {
  trace->work = site->stall_work;
  trace->is_past_stall = trace->may_be_fault = false;
  if (site->stall != NO_ID) {
    replace_leaf(mover, trace, site->stall);
  } else if (was_just_called(mover, trace)) {
    trace->locations++;
    trace->depth--;
    trace->work = mover->sites[trace->locations[0]].work;
  }
}

static bool move_leaf(Trace *trace, G_GNUC_UNUSED Value *values, void *data) {
  const Mover *mover = data;
  const Site *site = &mover->sites[trace->locations[0]];
  /* An export says which of its samples were waiting for a jump, as the code cannot. */
  if (trace->work != WORK_BRANCH || site->work == WORK_UNKNOWN)
    trace->work = site->work;
  /* A system call reports the instruction after it. */
  bool was_in_system_call =
      site->follows_system_call && (trace->is_past_stall || trace->activity == ACTIVITY_KERNEL);
  if (was_in_system_call && !activity_is_waiting(trace->activity))
    trace->activity = ACTIVITY_KERNEL;
  bool is_examined = site->stall != NO_ID || site->stall_work != WORK_UNKNOWN;
  if (is_examined && (was_in_system_call || is_surely_past_stall(mover, trace, site)))
    step_back(mover, trace, site);
  return true;
}

void move_leaves_to_stalls(Profile *profile, const Site *sites) {
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Id));
  profile_rewrite_traces(profile, move_leaf, &(Mover){profile, sites, stack});
}
