/* A shared file may be written by processes of another user. So nothing that is read from the store
 * is trusted to stay within it. */
#include "store.h"

#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>

/* A full disk may get room again, but asking it is slow. */
enum { RETRY_NS = 1000000000 };

/* The file is made longer this early, so that other threads need not wait for that. */
enum { HEADROOM = FIRST_SEGMENT / 2 };

/* Modules form a search tree in the file, so that processes which share it find each other's. */
typedef struct {
  BmonModule module;
  uint64_t hash; /* of all that describes it */
  _Atomic BmonRef sides[2];
} ListedModule;

Mapping *store;
static Mapping mappings[2], *own, *shared;
static BmonRoll *roll;
static _Atomic long obstacle;
static _Atomic int64_t retry_ns;
static atomic_bool lacks_headroom, is_prepared, has_guests;

static BmonOpening *opening(void) {
  return (BmonOpening *)store->segments[0].bytes;
}

static void use(Mapping *mapping) {
  store = mapping;
  obstacle = 0;
  lacks_headroom = false;
}

static size_t whole_words(size_t size) {
  return (size + BMON_WORD - 1) & -(size_t)BMON_WORD;
}

static size_t text_size(const char *first, const char *second) {
  return strlen(first) + strlen(second) + 2;
}

static void put_text(void *place, const char *first, const char *second) {
  size_t first_size = strlen(first) + 1;
  memcpy(place, first, first_size);
  memcpy((char *)place + first_size, second, strlen(second) + 1);
}

static void fill_process(BmonProcess *record, size_t text_offset, const BmonProcess *process,
                         const char *host, const char *command) {
  BmonProcess filled = *process;
  filled.record = record->record;
  filled.text_offset = text_offset;
  *record = filled;
  put_text((char *)record + text_offset, host, command);
  store_publish(record, BMON_PROCESS);
}

long store_create(const char *path, bool is_long, const BmonProcess *process, const char *host,
                  const char *command) {
  Mapping *mapping = shared == &mappings[0] ? &mappings[1] : &mappings[0];
  long result = mapping_create(mapping, path, is_long);
  if (result < 0)
    return result;
  size_t used = whole_words(sizeof(BmonOpening) + text_size(host, command));
  result = mapping_back(mapping, 0, used);
  if (result < 0) {
    mapping_close(mapping);
    SYS(unlinkat, AT_FDCWD, mapping->path, 0);
    return result;
  }
  use(own = mapping);
  BmonOpening *first = opening();
  first->tallies.times_room = bmon_times_room(mapping->free_space, file_size_limit());
  first->process.record.words = (used - sizeof(BmonHeader)) / BMON_WORD;
  fill_process(&first->process, sizeof *first - sizeof(BmonHeader), process, host, command);
  first->header = (BmonHeader){BMON_MAGIC, BMON_VERSION, sizeof(BmonHeader), used};
  return 0;
}

long store_join(long fd) {
  long result = mapping_adopt(&mappings[0], fd);
  if (result == 0) {
    use(shared = &mappings[0]);
    roll = (BmonRoll *)opening();
  }
  return result;
}

long store_share(void) {
  long result = mapping_lengthen(store);
  is_prepared = !store->is_in_memory;
  if (result == 0 && is_prepared && !shared)
    shared = store;
  return result;
}

void store_before_fork(void) {
  if (own && own == shared)
    has_guests = true;
}

void store_after_fork(void) {
  if (own && own != shared)
    mapping_close(own);
  own = NULL;
  is_prepared = has_guests = false;
  if (shared)
    shared->is_growing = false;
  use(shared);
}

BmonRoll *store_roll(void) {
  return roll;
}

bool store_is_own(void) {
  return store && store == own;
}

bool store_is_lasting(void) {
  return is_prepared;
}

bool store_has_guests(void) {
  return has_guests;
}

long store_trim(void) {
  return mapping_trim(store, opening()->header.used);
}

static long write_all(long fd, const void *bytes, size_t size, size_t offset) {
  for (size_t done = 0; done < size;) {
    long written = SYS(pwrite64, fd, (const char *)bytes + done, size - done, offset + done);
    if (written < 0)
      return written;
    done += written;
  }
  return 0;
}

/* Writes the records of each segment in one piece. */
static long write_records(long fd, size_t used) {
  long result = 0;
  size_t from = 0, to = sizeof(BmonHeader);
  for (size_t end = FIRST_SEGMENT; result == 0 && from < used; end *= 2, from = to) {
    for (size_t size = 1; size && to < used && to < end; to += size)
      size = (size_t)((const BmonRecord *)mapping_at(store, to))->words * BMON_WORD;
    result = to > from ? write_all(fd, mapping_at(store, from), to - from, from) : -EIO;
  }
  return result;
}

static long write_copy(void *path) {
  long fd = create_profile_file(path);
  if (fd < 0)
    return fd;
  long result = write_records(fd, opening()->header.used);
  long closed = SYS(close, fd);
  if (result < 0 || closed < 0)
    SYS(unlinkat, AT_FDCWD, path, 0);
  return result < 0 ? result : closed;
}

long store_copy(const char *path) {
  if (opening()->header.used > file_size_limit())
    return -EFBIG;
  return with_descriptor(write_copy, (void *)path);
}

static bool make_room(size_t start, size_t end) {
  if (end <= store->backed)
    return true;
  if (obstacle && clock_ns(CLOCK_MONOTONIC) < retry_ns)
    return false;
  bool has_all_stacks = end > (size_t)BMON_STACKS_ROOM + opening()->tallies.times_size;
  long result = has_all_stacks ? -EFBIG : mapping_back(store, start, end);
  if (result == -EAGAIN || result == -EINTR)
    return false;
  obstacle = result;
  if (result < 0) {
    retry_ns = clock_ns(CLOCK_MONOTONIC) + RETRY_NS;
    return false;
  }
  /* Short of the limit that was known from the start, the last room is kept for stacks. */
  result = mapping_reach(store, end + HEADROOM);
  lacks_headroom = result < 0 && result != -EAGAIN && result != -EFBIG;
  return true;
}

/* A record is claimed by writing its size, and only then does `used` move past it, by any thread.
 * So a writer that is killed or delayed leaves a pending record, and never a hole. */
void *store_reserve(size_t size) {
  size = whole_words(size);
  uint64_t *used = &opening()->header.used;
  for (;;) {
    uint64_t start = __atomic_load_n(used, __ATOMIC_ACQUIRE);
    if (start > BMON_FULL_LENGTH || start % BMON_WORD || !make_room(start, start + size))
      return NULL;
    _Atomic uint32_t *head = mapping_at(store, start);
    uint32_t found = 0;
    bool won = atomic_compare_exchange_strong(head, &found, (uint32_t)(size / BMON_WORD) << 16);
    uint64_t end = start + (won ? size : (size_t)(found >> 16) * BMON_WORD), expected = start;
    __atomic_compare_exchange_n(used, &expected, end, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
    if (won || end == start)
      return won ? (void *)head : NULL;
  }
}

void store_publish(void *record, BmonKind kind) {
  __atomic_store_n(&((BmonRecord *)record)->kind, kind, __ATOMIC_RELEASE);
}

BmonTimedCount *store_reserve_time(void) {
  BmonTallies *tallies = &opening()->tallies;
  if (lacks_headroom || tallies->times_size + sizeof(BmonTimedCount) > tallies->times_room)
    return NULL;
  BmonTimedCount *count = store_reserve(sizeof *count);
  if (count)
    __atomic_fetch_add(&tallies->times_size, sizeof *count, __ATOMIC_RELAXED);
  return count;
}

unsigned store_times_spent(unsigned scale) {
  BmonTallies tallies = opening()->tallies;
  return tallies.times_size < tallies.times_room
             ? (uint64_t)tallies.times_size * scale / tallies.times_room
             : scale;
}

long store_obstacle(void) {
  return obstacle;
}

BmonProcess *store_add_process(const BmonProcess *process, const char *host, const char *command) {
  BmonProcess *record = store_reserve(sizeof *record + text_size(host, command));
  if (record)
    fill_process(record, sizeof *record, process, host, command);
  return record;
}

static uint64_t hash_module(const BmonModule *facts, const char *path, const char *build_id) {
  uint64_t numbers[] = {facts->file_size, facts->mtime_ns, facts->code_hash};
  uint64_t hash = bmon_hash_bytes(BMON_HASH_SEED, (const uint8_t *)numbers, sizeof numbers);
  hash = bmon_hash_bytes(hash, (const uint8_t *)path, strlen(path) + 1);
  return bmon_hash_bytes(hash, (const uint8_t *)build_id, strlen(build_id));
}

static ListedModule *write_module(const BmonModule *facts, const char *path, const char *build_id,
                                  uint64_t hash) {
  uint32_t *count = &opening()->tallies.module_count;
  ListedModule *listed =
      *count < UINT16_MAX ? store_reserve(sizeof *listed + text_size(path, build_id)) : NULL;
  uint32_t number = listed ? __atomic_add_fetch(count, 1, __ATOMIC_RELAXED) : 0;
  if (number == 0 || number > UINT16_MAX)
    return NULL;
  listed->module = (BmonModule){listed->module.record, number,          sizeof *listed,
                                facts->file_size,      facts->mtime_ns, facts->code_hash};
  listed->hash = hash;
  put_text(listed + 1, path, build_id);
  store_publish(listed, BMON_MODULE);
  return listed;
}

/* The loser of a race leaves an unused record behind, which readers do not mind. */
unsigned store_add_module(const BmonModule *facts, const char *path, const char *build_id) {
  uint64_t hash = hash_module(facts, path, build_id);
  _Atomic BmonRef *link = (_Atomic BmonRef *)&opening()->tallies.modules;
  ListedModule *added = NULL;
  for (int bit = 63; bit >= 0; bit--) {
    BmonRef ref = *link;
    if (!ref) {
      added = added ? added : write_module(facts, path, build_id, hash);
      if (!added || atomic_compare_exchange_strong(link, &ref, store_ref(added)))
        break;
    }
    if (mapping_reach(store, (size_t)ref * BMON_WORD + sizeof *added) < 0)
      break;
    ListedModule *listed = store_at(ref);
    if (listed->hash == hash)
      return listed->module.number;
    link = &listed->sides[mix(hash) >> bit & 1];
  }
  return added ? added->module.number : 0;
}
