#include "record/wall/preemption.h"

/* With this part of the CPU time sampled, the samples may stand for the rest too. */
#define NEARLY_ALL 0.9

/* A wait that is shared among a few samples of unlike weight favours the light ones, as libbmon's
 * of user code beside its ticks in the kernel. So like waits are joined, to span this many. */
#define SAMPLES_IN_A_WAIT 12
#define MOST_UNLIKE 2

typedef struct {
  Event event;
  double running_ns; /* the CPU time that was sampled during it */
} QueueWait;

struct Preemption {
  Id thread;
  double placed_share; /* of each wait */
  GArray *waits;       /* QueueWait */
  GArray *runs;        /* Event */
};

Preemption *preemption_new(Id thread, double sampled_share) {
  Preemption preemption = {.thread = thread,
                           .placed_share = sampled_share < NEARLY_ALL ? sampled_share : 1,
                           .waits = g_array_new(FALSE, FALSE, sizeof(QueueWait)),
                           .runs = g_array_new(FALSE, FALSE, sizeof(Event))};
  return g_memdup2(&preemption, sizeof preemption);
}

void preemption_free(Preemption *preemption) {
  g_array_unref(preemption->runs);
  g_array_unref(preemption->waits);
  g_free(preemption);
}

void preemption_add_wait(Preemption *preemption, const Event *wait) {
  g_array_append_vals(preemption->waits, &(QueueWait){.event = *wait}, 1);
}

void preemption_add_run(Preemption *preemption, const Event *run) {
  g_array_append_vals(preemption->runs, run, 1);
}

/* The first wait that ends at or after this time, or the end of the array. */
static QueueWait *first_wait_from(const GArray *waits, int64_t time_ns) {
  guint low = 0, high = waits->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (g_array_index(waits, QueueWait, middle).event.to_ns < time_ns)
      low = middle + 1;
    else
      high = middle;
  }
  return &g_array_index(waits, QueueWait, low);
}

static bool reaches(const GArray *waits, const QueueWait *wait, const Event *run) {
  return wait < &g_array_index(waits, QueueWait, waits->len) && wait->event.from_ns <= run->to_ns;
}

/* The part of a run's CPU time that fell within a wait that it reaches. */
static double running_within(const Event *run, const Event *wait) {
  int64_t shared_ns = MIN(run->to_ns, wait->to_ns) - MAX(run->from_ns, wait->from_ns);
  return run->value.weight * (double)(shared_ns + 1) / (double)(run->to_ns - run->from_ns + 1);
}

/* `running` is a trace of CPU time, or NO_ID. */
static void add_runnable(const Preemption *preemption, Profile *profile, Id metric, Id running,
                         Event event) {
  Trace trace = running == NO_ID ? (Trace){.thread = preemption->thread, .labels = NO_ID}
                                 : *profile_trace(profile, running);
  trace.activity = ACTIVITY_RUNNABLE;
  event.trace = profile_add_trace(profile, &trace);
  profile_add_event(profile, metric, &event);
}

/* The run's share of the waits that it reaches, over their whole stretch. */
static Event share_of(const GArray *waits, const Event *run) {
  Event share = {.from_ns = INT64_MAX};
  for (const QueueWait *wait = first_wait_from(waits, run->from_ns); reaches(waits, wait, run);
       wait++) {
    if (wait->running_ns > 0)
      share.value.weight +=
          wait->event.value.weight * running_within(run, &wait->event) / wait->running_ns;
    share.from_ns = MIN(share.from_ns, wait->event.from_ns);
    share.to_ns = wait->event.to_ns;
  }
  return share;
}

static int by_start(const void *left, const void *right) {
  const Event *a = left, *b = right;
  return (a->from_ns > b->from_ns) - (a->from_ns < b->from_ns);
}

/* A wait during which no sample was taken goes to the sample that is nearest in time. */
static void share_sampleless(const Preemption *preemption, Profile *profile, Id metric) {
  const Event *runs = (const Event *)preemption->runs->data;
  guint count = preemption->runs->len, nearest = 0;
  for (guint i = 0; i < preemption->waits->len; i++) {
    const QueueWait *wait = &g_array_index(preemption->waits, QueueWait, i);
    if (wait->running_ns > 0 || wait->event.value.weight <= 0)
      continue;
    while (nearest + 1 < count && runs[nearest + 1].from_ns - wait->event.to_ns <=
                                      wait->event.from_ns - runs[nearest].from_ns)
      nearest++;
    add_runnable(preemption, profile, metric, count ? runs[nearest].trace : NO_ID, wait->event);
  }
}

/* That of the sample in which a random moment of the thread's CPU time lies. */
static double usual_sample_ns(const GArray *runs) {
  double sum = 0, squares = 0;
  for (guint i = 0; i < runs->len; i++) {
    const Event *run = &g_array_index(runs, Event, i);
    sum += run->value.weight;
    squares += run->value.weight * run->value.weight / MAX(run->value.samples, 1);
  }
  return sum > 0 ? squares / sum : 0;
}

static double length_of(const Event *wait) {
  return (double)MAX(wait->to_ns - wait->from_ns, 1);
}

/* The thread has had a turn between the two, which must be a brief one. */
static bool may_join(const Event *wait, const Event *next, double enough_ns) {
  double likeness = wait->value.weight / length_of(wait) / (next->value.weight / length_of(next));
  return (double)(next->from_ns - wait->to_ns) < length_of(next) &&
         length_of(wait) - wait->value.weight < enough_ns && likeness < MOST_UNLIKE &&
         likeness * MOST_UNLIKE > 1;
}

static void join_short_waits(GArray *waits, double enough_ns) {
  guint count = 0;
  for (guint i = 0; i < waits->len; i++) {
    QueueWait next = g_array_index(waits, QueueWait, i);
    Event *last = count > 0 ? &g_array_index(waits, QueueWait, count - 1).event : NULL;
    if (last && may_join(last, &next.event, enough_ns)) {
      last->to_ns = next.event.to_ns;
      last->value.weight += next.event.value.weight;
    } else {
      g_array_index(waits, QueueWait, count++) = next;
    }
  }
  g_array_set_size(waits, count);
}

static void set_unplaced_part_aside(const Preemption *preemption, Profile *profile, Id metric) {
  for (guint i = 0; preemption->placed_share < 1 && i < preemption->waits->len; i++) {
    Event *wait = &g_array_index(preemption->waits, QueueWait, i).event, rest = *wait;
    wait->value.weight *= preemption->placed_share;
    rest.value.weight -= wait->value.weight;
    add_runnable(preemption, profile, metric, NO_ID, rest);
  }
}

void preemption_share(Preemption *preemption, Profile *profile, Id metric) {
  const GArray *waits = preemption->waits;
  join_short_waits(preemption->waits, SAMPLES_IN_A_WAIT * usual_sample_ns(preemption->runs));
  set_unplaced_part_aside(preemption, profile, metric);
  g_array_sort(preemption->runs, by_start);
  for (guint i = 0; i < preemption->runs->len; i++) {
    const Event *run = &g_array_index(preemption->runs, Event, i);
    for (QueueWait *wait = first_wait_from(waits, run->from_ns); reaches(waits, wait, run); wait++)
      wait->running_ns += running_within(run, &wait->event);
  }
  for (guint i = 0; i < preemption->runs->len; i++) {
    const Event *run = &g_array_index(preemption->runs, Event, i);
    Event share = share_of(waits, run);
    if (share.value.weight > 0)
      add_runnable(preemption, profile, metric, run->trace, share);
  }
  share_sampleless(preemption, profile, metric);
}
