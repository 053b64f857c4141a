#include "record/outside/rings.h"

#include "record/outside/refusal.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MIN_RING_SIZE = 1 << 16, MAX_RECORD_SIZE = 1 << 16 };
#define NO_RECORD INT64_MAX

typedef struct {
  int cpu, descriptor;
  struct perf_event_mmap_page *control; /* the data follow in the next page */
  uint64_t head, tail;
  int64_t next_ns; /* the time of the record at the tail, or NO_RECORD */
} Ring;

struct Rings {
  GArray *all;
  size_t size, page_size;
  uint64_t joined[MAX_RECORD_SIZE / sizeof(uint64_t)]; /* a record that ran past a ring's end */
};

const struct perf_event_attr IDLE_EVENT = {
    .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY, .disabled = 1, .exclude_kernel = 1};

int open_perf_event(struct perf_event_attr *attributes, pid_t tid, int cpu) {
  attributes->size = sizeof *attributes;
  attributes->use_clockid = 1;
  attributes->clockid = CLOCK_MONOTONIC;
  attributes->exclude_hv = 1;
  return (int)syscall(SYS_perf_event_open, attributes, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static Ring *ring_at(const Rings *rings, unsigned index) {
  return &g_array_index(rings->all, Ring, index);
}

static void close_all(Rings *rings) {
  for (guint i = 0; i < rings->all->len; i++) {
    if (ring_at(rings, i)->control != MAP_FAILED)
      munmap(ring_at(rings, i)->control, rings->page_size + rings->size);
    close(ring_at(rings, i)->descriptor);
  }
  g_array_set_size(rings->all, 0);
}

void rings_free(Rings *rings) {
  close_all(rings);
  g_array_unref(rings->all);
  g_free(rings);
}

typedef enum { OPENED, NOT_OPENED, NOT_MAPPED } Opening;

/* Each ring belongs to an idle event of our own process, so it depends on no thread of the target.
 * Waking us would cost the target time. The clock's rate is known, so we read by a timer; only an
 * event, which comes in bursts, is worth a wake-up. Sets errno. */
static Opening open_all(Rings *rings, const Plan *plan, int cpu_count) {
  struct perf_event_attr idle = IDLE_EVENT;
  idle.watermark = 1;
  idle.wakeup_watermark = plan->event ? rings->size / 4 : rings->size;
  for (int cpu = 0; cpu < cpu_count; cpu++) {
    Ring ring = {.cpu = cpu, .descriptor = open_perf_event(&idle, 0, cpu)};
    if (ring.descriptor < 0 && errno == ENODEV) /* the CPU is offline */
      continue;
    if (ring.descriptor < 0)
      return NOT_OPENED;
    ring.control = mmap(NULL, rings->page_size + rings->size, PROT_READ | PROT_WRITE, MAP_SHARED,
                        ring.descriptor, 0);
    g_array_append_val(rings->all, ring);
    if (ring.control == MAP_FAILED)
      return NOT_MAPPED;
  }
  return OPENED;
}

Rings *rings_open(const Plan *plan, GError **error) {
  int cpu_count = (int)sysconf(_SC_NPROCESSORS_CONF);
  Rings *rings = g_new(Rings, 1);
  rings->all = g_array_new(FALSE, FALSE, sizeof(Ring));
  rings->page_size = sysconf(_SC_PAGESIZE);
  rings->size = plan_ample_ring_size(plan, cpu_count);
  Opening opening;
  while ((opening = open_all(rings, plan, cpu_count)) == NOT_MAPPED &&
         rings->size > MIN_RING_SIZE) {
    close_all(rings);
    rings->size /= 2;
  }
  if (opening == OPENED)
    return rings;
  if (opening == NOT_OPENED)
    refuse_events(NULL, errno, error);
  else
    refuse_rings((rings->page_size + rings->size) * cpu_count, errno, error);
  rings_free(rings);
  return NULL;
}

unsigned rings_count(const Rings *rings) {
  return rings->all->len;
}

size_t rings_size(const Rings *rings) {
  return rings->size;
}

int ring_cpu(const Rings *rings, unsigned ring) {
  return ring_at(rings, ring)->cpu;
}

int ring_descriptor(const Rings *rings, unsigned ring) {
  return ring_at(rings, ring)->descriptor;
}

/* Records are made of whole words, so no word is split at the ring's end. */
static const void *word_at(const Rings *rings, const Ring *ring, uint64_t position) {
  return (const char *)ring->control + rings->page_size + (position & (rings->size - 1));
}

static void peek(const Rings *rings, Ring *ring) {
  ring->next_ns = NO_RECORD;
  if (ring->tail == ring->head)
    return;
  size_t offset = origin_offset(word_at(rings, ring, ring->tail)) + offsetof(Origin, time_ns);
  ring->next_ns = *(const int64_t *)word_at(rings, ring, ring->tail + offset);
}

static const RecordHeader *whole_record(Rings *rings, const Ring *ring) {
  const RecordHeader *record = word_at(rings, ring, ring->tail);
  size_t to_end = rings->size - (ring->tail & (rings->size - 1));
  if (record->size <= to_end)
    return record;
  memcpy(rings->joined, record, to_end);
  memcpy((char *)rings->joined + to_end, word_at(rings, ring, 0), record->size - to_end);
  return (const RecordHeader *)rings->joined;
}

static unsigned earliest_ring(const Rings *rings) {
  unsigned earliest = 0;
  for (unsigned i = 1; i < rings->all->len; i++)
    if (ring_at(rings, i)->next_ns < ring_at(rings, earliest)->next_ns)
      earliest = i;
  return earliest;
}

void rings_read(Rings *rings, int64_t until_ns, RecordVisit *visit, void *data) {
  for (guint i = 0; i < rings->all->len; i++) {
    Ring *ring = ring_at(rings, i);
    ring->head = __atomic_load_n(&ring->control->data_head, __ATOMIC_ACQUIRE);
    peek(rings, ring);
  }
  for (unsigned index; ring_at(rings, index = earliest_ring(rings))->next_ns <= until_ns;) {
    Ring *ring = ring_at(rings, index);
    const RecordHeader *record = whole_record(rings, ring);
    visit(record, index, data);
    ring->tail += record->size;
    __atomic_store_n(&ring->control->data_tail, ring->tail, __ATOMIC_RELEASE);
    peek(rings, ring);
  }
}
