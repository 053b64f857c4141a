#include "store.h"

#include "text.h"
#include "warn.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { FIRST_CAPACITY = 32 << 10, LARGEST_STEP = 8 << 20 };

Store store;
static size_t mapped_size;
static _Atomic size_t capacity; /* this much has disk space behind it */
static atomic_bool growing, full;
static struct stat identity;

static uint64_t resource_limit(int resource) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  SYS(prlimit64, 0, resource, NULL, &limit);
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
  if (to > resource_limit(RLIMIT_FSIZE))
    return -EFBIG;
  long result = SYS(fallocate, fd, 0, from, to - from);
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
  return SYS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE,
             -1, 0);
}

static long map_new_file(const char *path) {
  long fd = create(path);
  if (fd < 0)
    return fd;
  SYS(fstat, fd, &identity);
  long result = allocate(fd, 0, FIRST_CAPACITY);
  if (result == 0)
    result = SYS(mmap, NULL, mapped_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
  SYS(close, fd);
  if (result < 0)
    SYS(unlinkat, AT_FDCWD, path, 0);
  return result;
}

static size_t links_size(void) {
  return mapped_size / BMON_WORD / 2 * sizeof(Links);
}

/* Under a limit on address space or data, nearly all of it stays the program's. */
static size_t choose_size(void) {
  size_t size = STORE_LIMIT;
  uint64_t space = resource_limit(RLIMIT_AS), data = resource_limit(RLIMIT_DATA);
  while (size > FIRST_CAPACITY && (size > space / 64 || size > data / 64))
    size /= 2;
  return size;
}

long store_open(const char *path) {
  mapped_size = choose_size();
  long links = map_memory(links_size());
  if (links < 0)
    return links;
  long bytes = path ? map_new_file(path) : map_memory(mapped_size);
  if (bytes < 0) {
    SYS(munmap, links, links_size());
    return bytes;
  }
  /* A huge page would make the first record cost 2 MB. */
  SYS(madvise, links, links_size(), MADV_NOHUGEPAGE);
  SYS(madvise, bytes, mapped_size, MADV_NOHUGEPAGE);
  store.links = (Links *)links;
  store.header = (BmonHeader *)bytes;
  *store.header = (BmonHeader){BMON_MAGIC, BMON_VERSION, sizeof(BmonHeader), sizeof(BmonHeader)};
  store.path[0] = '\0';
  append(store.path, sizeof store.path, path ? path : "");
  capacity = path ? FIRST_CAPACITY : mapped_size;
  growing = full = false;
  return 0;
}

void store_close(void) {
  if (!store.header)
    return;
  SYS(munmap, store.header, mapped_size);
  SYS(munmap, store.links, links_size());
  store.header = NULL;
}

long store_trim(void) {
  long fd = reopen();
  if (fd < 0)
    return fd;
  long result = SYS(ftruncate, fd, store.header->used);
  SYS(close, fd);
  return result;
}

long store_copy(const char *path) {
  if (store.header->used > resource_limit(RLIMIT_FSIZE))
    return -EFBIG;
  long fd = create(path);
  if (fd < 0)
    return fd;
  long result = write_all(fd, store.header, store.header->used, 0);
  long closed = SYS(close, fd);
  if (result < 0 || closed < 0)
    SYS(unlinkat, AT_FDCWD, path, 0);
  return result < 0 ? result : closed;
}

static long enlarge_file(void) {
  size_t wanted = capacity + (capacity < LARGEST_STEP / 3 ? 3 * capacity : LARGEST_STEP);
  uint64_t allowed = resource_limit(RLIMIT_FSIZE) & -(uint64_t)BMON_WORD;
  if (wanted > mapped_size)
    wanted = mapped_size;
  if (wanted > allowed && allowed > capacity)
    wanted = allowed;
  long fd = reopen();
  if (fd < 0)
    return fd;
  long result = allocate(fd, capacity, wanted);
  SYS(close, fd);
  if (result == 0)
    capacity = wanted;
  return result;
}

/* Growth is tried early, so that other threads need not stop. A failure counts once it is felt. */
static void grow(bool needed_now) {
  if (full || atomic_exchange(&growing, true))
    return;
  long result = capacity < mapped_size ? enlarge_file() : -EFBIG;
  if (result < 0 && result != -EINTR && needed_now) {
    full = true;
    WARN(ABOUT_RECORDING, "the profile in ", settings.directory, " cannot grow: ", describe(result),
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
    uint64_t start = __atomic_load_n(&store.header->used, __ATOMIC_ACQUIRE);
    if (start + size > capacity)
      grow(true);
    if (start > capacity || start + size > capacity)
      return NULL;
    _Atomic uint32_t *head = (_Atomic uint32_t *)((char *)store.header + start);
    uint32_t found = 0;
    bool won = atomic_compare_exchange_strong(head, &found, (uint32_t)claim.words << 16);
    uint64_t end = start + (won ? size : (size_t)(found >> 16) * BMON_WORD), expected = start;
    __atomic_compare_exchange_n(&store.header->used, &expected, end, false, __ATOMIC_ACQ_REL,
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

static bool read_process(long fd, uint64_t offset, BmonProcess *process) {
  *process = (BmonProcess){0};
  return SYS(pread64, fd, process, sizeof *process, offset) == sizeof *process &&
         process->record.kind == BMON_PROCESS && process->record.words > 0;
}

bool store_peek(const char *path, BmonProcess *process) {
  long fd = SYS(openat, AT_FDCWD, path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0)
    return false;
  BmonHeader header = {0};
  bool found = SYS(pread64, fd, &header, sizeof header, 0) == sizeof header &&
               memcmp(header.magic, BMON_MAGIC, sizeof header.magic) == 0 &&
               read_process(fd, header.header_size, process);
  BmonProcess next;
  for (uint64_t at = header.header_size; found && read_process(fd, at, &next);
       at += (uint64_t)next.record.words * BMON_WORD)
    if (next.latest_ns > process->latest_ns)
      process->latest_ns = next.latest_ns;
  SYS(close, fd);
  return found;
}
