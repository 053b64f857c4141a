#include "record/outside/counters.h"

#include "record/outside/refusal.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FORMAT_LOST = 1 << 4 }; /* PERF_FORMAT_LOST, which came with Linux 6.0 */

struct Counters {
  const Plan *plan;
  const Rings *rings;
  GArray *descriptors[SOURCE_COUNT];
  GHashTable *event_ids;
};

static struct perf_event_attr attributes_of(const Plan *plan, Source source) {
  struct perf_event_attr attributes = {.inherit = 1,
                                       .exclude_kernel = !plan->has_kernel,
                                       .read_format = plan->has_lost_count ? FORMAT_LOST : 0};
  records_ask(plan, &attributes);
  if (source == SOURCE_EVENT) {
    /* Events may come a million times as fast in one program as in another, so the kernel steers
     * the period. Each sample says how many it stands for. */
    attributes.type = plan->event->type;
    attributes.config = plan->event->config;
    attributes.freq = 1;
    attributes.sample_freq = plan->hz[SOURCE_EVENT];
  } else {
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_TASK_CLOCK;
    attributes.sample_period = plan->period_ns;
    attributes.mmap = attributes.mmap2 = attributes.comm = attributes.comm_exec = 1;
    attributes.task = 1;
  }
  return attributes;
}

/* Sets errno. */
static bool can_open(const Plan *plan, Source source) {
  struct perf_event_attr attributes = attributes_of(plan, source);
  attributes.disabled = 1;
  int fd = open_perf_event(&attributes, 0, -1);
  return fd >= 0 && close(fd) == 0;
}

bool counters_probe(Plan *plan, GError **error) {
  if (!can_open(plan, SOURCE_CLOCK))
    return refuse_events(NULL, errno, error);
  plan->has_kernel = true;
  plan->has_kernel = can_open(plan, SOURCE_CLOCK);
  plan->has_lost_count = true;
  plan->has_lost_count = can_open(plan, SOURCE_CLOCK);
  return !plan->event || can_open(plan, SOURCE_EVENT) || refuse_events(plan->event, errno, error);
}

Counters *counters_new(const Plan *plan, const Rings *rings) {
  Counters counters = {.plan = plan, .rings = rings, .event_ids = g_hash_table_new(NULL, NULL)};
  for (Source source = 0; source < SOURCE_COUNT; source++)
    counters.descriptors[source] = g_array_new(FALSE, FALSE, sizeof(int));
  return g_memdup2(&counters, sizeof counters);
}

void counters_free(Counters *counters) {
  for (Source source = 0; source < SOURCE_COUNT; source++) {
    for (guint i = 0; i < counters->descriptors[source]->len; i++)
      close(g_array_index(counters->descriptors[source], int, i));
    g_array_unref(counters->descriptors[source]);
  }
  g_hash_table_unref(counters->event_ids);
  g_free(counters);
}

/* Sets errno. */
static bool add_counter(Counters *counters, Source source, unsigned ring, pid_t tid,
                        bool awaits_exec) {
  struct perf_event_attr attributes = attributes_of(counters->plan, source);
  attributes.disabled = attributes.enable_on_exec = awaits_exec;
  int fd = open_perf_event(&attributes, tid, ring_cpu(counters->rings, ring));
  if (fd < 0)
    return false;
  g_array_append_val(counters->descriptors[source], fd);
  uint64_t id;
  if (ioctl(fd, PERF_EVENT_IOC_ID, &id) != 0)
    return false;
  if (source == SOURCE_EVENT)
    g_hash_table_add(counters->event_ids, GSIZE_TO_POINTER(id));
  return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_descriptor(counters->rings, ring)) == 0;
}

int counters_add_thread(Counters *counters, pid_t tid, bool awaits_exec) {
  for (unsigned ring = 0; ring < rings_count(counters->rings); ring++)
    for (Source source = 0; source < SOURCE_COUNT; source++)
      if (counters->plan->hz[source] && !add_counter(counters, source, ring, tid, awaits_exec))
        return errno;
  return 0;
}

size_t counters_per_thread(const Counters *counters) {
  return (size_t)rings_count(counters->rings) * (counters->plan->event ? 2 : 1);
}

Source counters_source(const Counters *counters, uint64_t id) {
  return g_hash_table_contains(counters->event_ids, GSIZE_TO_POINTER(id)) ? SOURCE_EVENT
                                                                          : SOURCE_CLOCK;
}

CounterTotals counters_read(const Counters *counters) {
  CounterTotals totals = {0};
  for (Source source = 0; source < SOURCE_COUNT; source++)
    for (guint i = 0; i < counters->descriptors[source]->len; i++) {
      struct {
        uint64_t count, lost;
      } values = {0};
      if (read(g_array_index(counters->descriptors[source], int, i), &values, sizeof values) < 0)
        continue;
      totals.counts[source] += values.count;
      totals.lost_records += values.lost;
    }
  return totals;
}

int counters_keep_apart(pid_t tid) {
  enum { SPARE_DESCRIPTORS = 64 };
  struct perf_event_attr idle = IDLE_EVENT;
  int fd = open_perf_event(&idle, tid, -1);
  if (fd < sysconf(_SC_OPEN_MAX) - SPARE_DESCRIPTORS)
    return fd;
  close(fd);
  return -1;
}
