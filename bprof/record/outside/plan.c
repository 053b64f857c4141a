#include "record/outside/plan.h"

#include "base/errors.h"
#include "base/notes.h"
#include "bmon_format.h"
#include "record/clock.h"

#include <linux/perf_event.h>

enum { CLOCK_HZ = 1000, EVENT_HZ = 4000, MAX_HZ = 10000, DEFAULT_DEPTH = 1024 };
enum {
  MIN_COPY_SIZE = 8192,
  MIN_AMPLE_RING = 1 << 19,
  MAX_RING = 1 << 24,
  MAX_ALL_RINGS = 1 << 28
};

/* How long a ring can go unread without a loss, if memory allows; and at the least, for the sake of
 * which copies are made shorter. On a busy machine we wait for a CPU like everyone else. */
#define AMPLE_SLACK_NS (120 * MILLISECOND_NS)
#define LEAST_SLACK_NS (30 * MILLISECOND_NS)
#define MAX_READ_INTERVAL_NS (16 * MILLISECOND_NS)

static const EventType event_types[] = {
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    /* perf's other names for these. */
    {"faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"cpu-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"branch-instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
};
enum { LISTED_EVENT_COUNT = 9 };

static bool find_event(Plan *plan, const char *name, GError **error) {
  if (!name || g_str_equal(name, "task-clock") || g_str_equal(name, "cpu-clock"))
    return true;
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(event_types); i++) {
    if (g_str_equal(name, event_types[i].name))
      plan->event = &event_types[i];
    if (i < LISTED_EVENT_COUNT)
      g_string_append_printf(names, "%s%s", i ? ", " : "", event_types[i].name);
  }
  return plan->event || fail_usage(error, "unknown event '%s'; use one of %s", name, names->str);
}

int64_t kernel_setting(const char *name, int64_t otherwise) {
  g_autofree char *path = g_strconcat("/proc/sys/kernel/", name, NULL), *text = NULL;
  return g_file_get_contents(path, &text, NULL, NULL) ? g_ascii_strtoll(text, NULL, 10) : otherwise;
}

static unsigned number_in_variable(const char *variable, unsigned most, unsigned otherwise) {
  const char *text = g_getenv(variable);
  guint64 number = otherwise;
  if (text && *text && !g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL))
    note_warning("%s=%s is not a number from 1 to %u; using %u", variable, text, most, otherwise);
  return number;
}

/* Near its limit the kernel suspends sampling for the rest of each tick, which would skew shares.
 * It lowers that limit by itself when samples are slow. */
static unsigned allowed_rate(unsigned hz) {
  int64_t limit = kernel_setting("perf_event_max_sample_rate", INT32_MAX);
  unsigned most = MAX(limit * 3 / 4, 1);
  if (hz > most)
    note_warning("sampling at %u Hz and not %u, as kernel.perf_event_max_sample_rate is %d; "
                 "raise that with sysctl",
                 most, hz, (int)limit);
  return MIN(hz, most);
}

bool plan_make(Plan *plan, const RecordOptions *options, GError **error) {
  *plan = (Plan){.depth_limit = number_in_variable("BPROF_DEPTH", BMON_MAX_DEPTH, DEFAULT_DEPTH),
                 .lists_every_process = options->wall};
  if (!find_event(plan, options->event, error))
    return false;
  unsigned usual = plan->event ? EVENT_HZ : CLOCK_HZ;
  unsigned hz =
      allowed_rate(options->hz ? options->hz : number_in_variable("BPROF_HZ", MAX_HZ, usual));
  plan->hz[SOURCE_EVENT] = plan->event ? hz : 0;
  plan->hz[SOURCE_CLOCK] = plan->event ? MIN(hz, CLOCK_HZ) : hz;
  /* A little long, so that samples drift through a loop that is in step with the asked period. */
  plan->period_ns = (uint64_t)(g_random_double_range(1.03, 1.04) * 1e9 / plan->hz[SOURCE_CLOCK]);
  return true;
}

/* A sample takes the whole size of a copy in its ring, however short the stack is. */
static double samples_in(const Plan *plan, int64_t time_ns) {
  return (plan->hz[SOURCE_CLOCK] + plan->hz[SOURCE_EVENT]) * (double)time_ns / 1e9;
}

size_t plan_ample_ring_size(const Plan *plan, unsigned cpu_count) {
  size_t size = MIN_AMPLE_RING;
  while (size < samples_in(plan, AMPLE_SLACK_NS) * MAX_COPY_SIZE && size < MAX_RING &&
         2 * size * cpu_count <= MAX_ALL_RINGS)
    size *= 2;
  return size;
}

int64_t plan_fit_to_rings(Plan *plan, size_t ring_size) {
  enum { LEAST_SAMPLES = 4, READS_PER_FILLING = 5 };
  double room = ring_size / MAX(samples_in(plan, LEAST_SLACK_NS), LEAST_SAMPLES);
  plan->copy_size = (uint32_t)CLAMP(room, MIN_COPY_SIZE, MAX_COPY_SIZE) & ~(sizeof(uint64_t) - 1);
  double filling_ns = (double)ring_size / plan->copy_size / samples_in(plan, 1);
  return (int64_t)CLAMP(filling_ns / READS_PER_FILLING, MILLISECOND_NS / 4., MAX_READ_INTERVAL_NS);
}
