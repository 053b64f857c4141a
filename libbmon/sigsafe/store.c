#include "store.h"

#include "text.h"
#include "warn.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { FIRST_CAPACITY = 32 << 10, LARGEST_STEP = 8 << 20, LARGEST_RECORD = 8 << 10 };

Store store;
static _Atomic unsigned segment_count;
static _Atomic size_t capacity; /* this much has disk space behind it */
static atomic_bool growing, full;
static struct stat identity;

static uint64_t size_limit(void) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
  return limit.rlim_cur;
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

/* Writing to a hole on a full disk would raise SIGBUS, and passing the size limit SIGXFSZ. */
static long allocate(long fd, size_t from, size_t to) {
  if (to > size_limit())
    return -EFBIG;
  /* The first room is written instead: a short run then never waits for blocks on the disk. */
  long result = from == 0 ? -EOPNOTSUPP : SYS(fallocate, fd, 0, from, to - from);
  if (result != -EOPNOTSUPP)
    return result;
  static char zeros[FIRST_CAPACITY];
  for (result = 0; result == 0 && from < to; from += sizeof zeros)
    result = write_all(fd, zeros, to - from < sizeof zeros ? to - from : sizeof zeros, from);
  return result;
}

static long create(const char *path) {
  int mode = getauxval(AT_SECURE) ? 0644 : 0666;
  return SYS(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
}

/* No descriptor is kept, since it would be one that the program expects to get, or closes. */
static long reopen(void) {
  long fd = SYS(openat, AT_FDCWD, store.path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat now = {0};
  if (fd < 0 ||
      (SYS(fstat, fd, &now) == 0 && now.st_dev == identity.st_dev && now.st_ino == identity.st_ino))
    return fd;
  SYS(close, fd);
  return -ESTALE;
}

static long map_memory(size_t size) {
  long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address >= 0) /* a huge page would make the first record cost 2 MB */
    SYS(madvise, address, size, MADV_NOHUGEPAGE);
  return address;
}

static size_t segment_end(unsigned index) {
  return (size_t)FIRST_SEGMENT << index;
}

static size_t segment_start(unsigned index) {
  return index ? segment_end(index - 1) : 0;
}

/* A record belongs to the segment that it starts in, and may reach past its end. */
static size_t bytes_size(unsigned index) {
  return segment_end(index) - segment_start(index) + LARGEST_RECORD;
}

static size_t links_size(unsigned index) {
  return bytes_size(index) / SMALLEST_RECORD * sizeof(Links);
}

/* `fd` is negative for a store in memory. */
static long map_segment(long fd) {
  unsigned index = segment_count;
  size_t start = segment_start(index);
  long links = map_memory(links_size(index));
  if (links < 0)
    return links;
  long bytes =
      fd < 0 ? map_memory(bytes_size(index))
             : SYS(mmap, NULL, bytes_size(index), PROT_READ | PROT_WRITE, MAP_SHARED, fd, start);
  if (bytes < 0) {
    SYS(munmap, links, links_size(index));
    return bytes;
  }
  store.segments[index] = (Segment){(char *)bytes, (Links *)links, start};
  segment_count = index + 1;
  return 0;
}

static long extend(long fd, size_t wanted) {
  long result = fd < 0 ? 0 : allocate(fd, capacity, wanted);
  while (result == 0 && segment_start(segment_count) < wanted)
    result = map_segment(fd);
  if (result == 0)
    capacity = wanted;
  return result;
}

static BmonHeader *header(void) {
  return (BmonHeader *)store.segments[0].bytes;
}

long store_open(const char *path) {
  long fd = path ? create(path) : -1;
  if (path && fd < 0)
    return fd;
  capacity = 0;
  growing = full = false;
  long result = extend(fd, FIRST_CAPACITY);
  if (path) {
    SYS(fstat, fd, &identity);
    SYS(close, fd);
  }
  if (result < 0) {
    if (path)
      SYS(unlinkat, AT_FDCWD, path, 0);
    return result;
  }
  *header() = (BmonHeader){BMON_MAGIC, BMON_VERSION, sizeof(BmonHeader), sizeof(BmonHeader)};
  store.path[0] = '\0';
  append(store.path, sizeof store.path, path ? path : "");
  return 0;
}

/* A segment that another thread was mapping at the moment of a fork is merely left mapped. */
void store_close(void) {
  for (unsigned i = 0; i < segment_count; i++) {
    SYS(munmap, store.segments[i].bytes, bytes_size(i));
    SYS(munmap, store.segments[i].links, links_size(i));
  }
  segment_count = 0;
}

BmonRef store_ref(const void *record) {
  unsigned i = 0;
  while ((uintptr_t)record - (uintptr_t)store.segments[i].bytes >= bytes_size(i))
    i++;
  return (store.segments[i].start + ((const char *)record - store.segments[i].bytes)) / BMON_WORD;
}

/* Writes the records of each segment in one piece. */
static long write_records(long fd, size_t used) {
  long result = 0;
  size_t from = 0, to = sizeof(BmonHeader);
  for (unsigned i = 0; result == 0 && from < used; i++, from = to) {
    for (size_t size = 1; size && to < used && to < segment_end(i); to += size)
      size = (size_t)((const BmonRecord *)store_at(to / BMON_WORD))->words * BMON_WORD;
    result = to > from ? write_all(fd, store_at(from / BMON_WORD), to - from, from) : -EIO;
  }
  return result;
}

long store_trim(void) {
  long fd = reopen();
  if (fd < 0)
    return fd;
  long result = SYS(ftruncate, fd, header()->used);
  SYS(close, fd);
  return result;
}

long store_copy(const char *path) {
  if (header()->used > size_limit())
    return -EFBIG;
  long fd = create(path);
  if (fd < 0)
    return fd;
  long result = write_records(fd, header()->used);
  long closed = SYS(close, fd);
  if (result < 0 || closed < 0)
    SYS(unlinkat, AT_FDCWD, path, 0);
  return result < 0 ? result : closed;
}

static long enlarge(void) {
  size_t wanted = capacity + (capacity < LARGEST_STEP / 2 ? 3 * capacity : LARGEST_STEP);
  if (wanted > STORE_LIMIT)
    wanted = STORE_LIMIT;
  if (wanted == capacity)
    return -EFBIG;
  if (!store.path[0])
    return extend(-1, wanted);
  uint64_t allowed = size_limit() & -(uint64_t)BMON_WORD;
  long fd = reopen();
  if (fd < 0)
    return fd;
  long result = extend(fd, wanted > allowed && allowed > capacity ? allowed : wanted);
  SYS(close, fd);
  return result;
}

/* Growth is tried early, so that other threads need not stop. A failure counts once it is felt. */
static void grow(bool needed_now) {
  if (full || atomic_exchange(&growing, true))
    return;
  long result = enlarge();
  if (result < 0 && result != -EINTR && needed_now) {
    full = true;
    WARN(ABOUT_RECORDING, "the profile in ", settings.directory, " cannot grow: ",
         capacity == STORE_LIMIT ? "it has reached the limit of 256 MB" : describe(result),
         "; time on new stacks is counted without its lines");
  }
  growing = false;
}

/* A record is claimed by writing its size, and only then does `used` move past it, by any thread.
 * So a writer that is killed or delayed leaves a pending record, and never a hole. */
void *store_reserve(size_t size) {
  size = (size + BMON_WORD - 1) & -(size_t)BMON_WORD;
  BmonRecord claim = {BMON_PENDING, size / BMON_WORD};
  for (;;) {
    uint64_t start = __atomic_load_n(&header()->used, __ATOMIC_ACQUIRE);
    if (start + size > capacity)
      grow(true);
    if (start > capacity || start + size > capacity)
      return NULL;
    _Atomic uint32_t *head = store_at(start / BMON_WORD);
    uint32_t found = 0;
    bool won = atomic_compare_exchange_strong(head, &found, (uint32_t)claim.words << 16);
    uint64_t end = start + (won ? size : (size_t)(found >> 16) * BMON_WORD), expected = start;
    __atomic_compare_exchange_n(&header()->used, &expected, end, false, __ATOMIC_ACQ_REL,
                                __ATOMIC_ACQUIRE);
    size_t early = capacity - capacity / 4;
    if (won && start < early && end >= early)
      grow(false);
    if (won || end == start)
      return won ? (void *)head : NULL;
  }
}

void store_publish(void *record, BmonKind kind) {
  __atomic_store_n(&((BmonRecord *)record)->kind, kind, __ATOMIC_RELEASE);
}

bool store_is_full(void) {
  return full;
}

bool store_peek(const char *path, BmonProcess *process) {
  long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return false;
  BmonHeader found = {0};
  *process = (BmonProcess){0};
  bool whole = SYS(pread64, fd, &found, sizeof found, 0) == sizeof found &&
               memcmp(found.magic, BMON_MAGIC, sizeof found.magic) == 0 &&
               SYS(pread64, fd, process, sizeof *process, found.header_size) == sizeof *process;
  SYS(close, fd);
  return whole && process->record.kind == BMON_PROCESS;
}
