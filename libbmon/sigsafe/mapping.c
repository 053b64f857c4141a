#include "mapping.h"

#include "../bmon_sharing.h"
#include "append.h"
#include "descriptor.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>

enum { PAGE = 4096 };

typedef struct {
  Mapping *mapping;
  size_t length;
} Resizing;

size_t file_size_limit(void) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  SYS(prlimit64, 0, RLIMIT_FSIZE, NULL, &limit);
  return limit.rlim_cur;
}

long create_profile_file(const char *path) {
  return SYS(openat, AT_FDCWD, path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0644);
}

static long reopen(const Mapping *mapping) {
  long fd = SYS(openat, AT_FDCWD, mapping->path, O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat now = {0};
  if (fd < 0 ||
      (SYS(fstat, fd, &now) == 0 && now.st_dev == mapping->device && now.st_ino == mapping->inode))
    return fd;
  SYS(close, fd);
  return -ESTALE;
}

static size_t segment_start(unsigned index) {
  /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no index wraps around */
  return index ? (size_t)FIRST_SEGMENT << (index - 1) : 0;
}

static size_t bytes_size(unsigned index) {
  return segment_start(index + 1) - segment_start(index) + LARGEST_RECORD;
}

static size_t links_size(unsigned index) {
  return bytes_size(index) / SMALLEST_RECORD * sizeof(Links);
}

static long map_memory(size_t size) {
  long address = SYS(mmap, NULL, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address >= 0) /* a huge page would make the first record cost 2 MB */
    SYS(madvise, address, size, MADV_NOHUGEPAGE);
  return address;
}

/* `bytes` is the address of the next segment's bytes, or the failure to map them. */
static long add_segment(Mapping *mapping, long bytes) {
  if (bytes < 0)
    return bytes;
  unsigned index = mapping->segment_count;
  long links = map_memory(links_size(index));
  if (links < 0) {
    SYS(munmap, bytes, bytes_size(index));
    return links;
  }
  mapping->segments[index] = (Segment){(char *)bytes, (Links *)links, segment_start(index)};
  mapping->segment_count = index + 1;
  return 0;
}

static long map_from_file(Mapping *mapping, long fd) {
  unsigned index = mapping->segment_count;
  long bytes = SYS(mmap, NULL, bytes_size(index), PROT_READ | PROT_WRITE, MAP_SHARED, fd,
                   segment_start(index));
  if (bytes >= 0) /* reading ahead would fill memory with the file's holes */
    SYS(madvise, bytes, bytes_size(index), MADV_RANDOM);
  return add_segment(mapping, bytes);
}

/* With an old size of 0, mremap maps the same file again, from the given place in it. Each
 * segment's mapping overlaps the start of the next, so the last one has that place. */
static long map_from_last_segment(Mapping *mapping) {
  unsigned index = mapping->segment_count;
  const Segment *last = mapping_segment(mapping, segment_start(index) - 1);
  return add_segment(mapping, SYS(mremap, last->bytes + (segment_start(index) - last->start), 0,
                                  bytes_size(index), MREMAP_MAYMOVE));
}

/* Falls short of `wanted` at the limit on the size of files. */
static long set_length(Mapping *mapping, long fd, size_t wanted) {
  size_t limit = file_size_limit() & -(size_t)BMON_WORD;
  size_t length = wanted < BMON_FULL_LENGTH ? wanted : BMON_FULL_LENGTH;
  length = length < limit ? length : limit;
  if (length <= mapping->length || length < BMON_LEAST_LENGTH)
    return -EFBIG;
  long result = SYS(ftruncate, fd, length);
  if (result == 0)
    mapping->length = length;
  return result;
}

static long create_file(void *argument) {
  const Resizing *resizing = argument;
  Mapping *mapping = resizing->mapping;
  long fd = create_profile_file(mapping->path);
  if (fd < 0)
    return fd;
  struct stat file = {0};
  struct statfs disk = {0};
  SYS(fstat, fd, &file);
  mapping->device = file.st_dev;
  mapping->inode = file.st_ino;
  if (SYS(fstatfs, fd, &disk) == 0 && disk.f_blocks > 0)
    mapping->free_space = disk.f_bavail * disk.f_bsize;
  long result = set_length(mapping, fd, resizing->length);
  if (result == 0)
    result = map_from_file(mapping, fd);
  SYS(close, fd);
  if (result < 0)
    SYS(unlinkat, AT_FDCWD, mapping->path, 0);
  return result;
}

static void reset(Mapping *mapping, const char *path, size_t length) {
  mapping->length = length;
  mapping->backed = 0;
  mapping->is_growing = false;
  mapping->is_in_memory = !path;
  mapping->free_space = SIZE_MAX;
  mapping->path[0] = '\0';
  append(mapping->path, sizeof mapping->path, path ? path : "");
}

long mapping_create(Mapping *mapping, const char *path, bool is_long) {
  reset(mapping, path, path ? 0 : BMON_FULL_LENGTH);
  if (!path)
    return add_segment(mapping, map_memory(bytes_size(0)));
  return with_descriptor(create_file,
                         &(Resizing){mapping, is_long ? BMON_FULL_LENGTH : FIRST_SEGMENT});
}

long mapping_adopt(Mapping *mapping, long fd) {
  struct stat file = {0};
  if (SYS(fstat, fd, &file) < 0 || file.st_size < BMON_LEAST_LENGTH ||
      file.st_size > BMON_FULL_LENGTH)
    return -EINVAL;
  reset(mapping, "", file.st_size);
  return map_from_file(mapping, fd);
}

/* A segment that another thread was mapping at the moment of a fork is merely left mapped. */
void mapping_close(Mapping *mapping) {
  for (unsigned i = 0; i < mapping->segment_count; i++) {
    SYS(munmap, mapping->segments[i].bytes, bytes_size(i));
    SYS(munmap, mapping->segments[i].links, links_size(i));
  }
  mapping->segment_count = 0;
}

static long lengthen_file(void *argument) {
  const Resizing *resizing = argument;
  long fd = reopen(resizing->mapping);
  if (fd < 0)
    return fd;
  long result = set_length(resizing->mapping, fd, resizing->length);
  SYS(close, fd);
  return result;
}

static long map_by_name(void *mapping) {
  long fd = reopen(mapping);
  if (fd < 0)
    return fd;
  long result = map_from_file(mapping, fd);
  SYS(close, fd);
  return result;
}

static long grow(Mapping *mapping, size_t end) {
  if (end > BMON_FULL_LENGTH)
    return -EFBIG;
  while (mapping->length < end) {
    long result = mapping->path[0]
                      ? with_descriptor(lengthen_file, &(Resizing){mapping, 2 * mapping->length})
                      : -EFBIG;
    if (result < 0)
      return result;
  }
  while (segment_start(mapping->segment_count) < end) {
    long result = mapping->is_in_memory
                      ? add_segment(mapping, map_memory(bytes_size(mapping->segment_count)))
                      : map_from_last_segment(mapping);
    if (result < 0 && mapping->path[0]) /* emulators lack that use of mremap */
      result = with_descriptor(map_by_name, mapping);
    if (result < 0)
      return result;
  }
  return 0;
}

long mapping_reach(Mapping *mapping, size_t end) {
  if (end <= mapping->length && end <= segment_start(mapping->segment_count))
    return 0;
  if (atomic_exchange(&mapping->is_growing, true))
    return -EAGAIN;
  long result = grow(mapping, end);
  mapping->is_growing = false;
  return result;
}

/* Writing to a hole on a full disk would raise SIGBUS. So the kernel writes first, and tells us of
 * a failure. It adds 0 atomically, which cannot disturb another writer. */
static bool touch(void *word) {
  uint32_t nobody = 0;
  return SYS(futex, &nobody, FUTEX_WAKE_OP | FUTEX_PRIVATE_FLAG, 0, 0, word,
             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) != -EFAULT;
}

long mapping_back(Mapping *mapping, size_t start, size_t end) {
  size_t backed = mapping->backed;
  if (end <= backed)
    return 0;
  long result = mapping_reach(mapping, end);
  if (result < 0)
    return result;
  size_t page = (start > backed ? start : backed) & -(size_t)PAGE;
  for (; page < end; page += PAGE)
    if (!touch(mapping_at(mapping, page)))
      return -ENOSPC;
  /* Of two racing threads, the one that is behind may win. Pages are then touched again. */
  mapping->backed = page < mapping->length ? page : mapping->length;
  return 0;
}

long mapping_lengthen(Mapping *mapping) {
  if (mapping->length == BMON_FULL_LENGTH)
    return 0;
  if (atomic_exchange(&mapping->is_growing, true))
    return -EAGAIN;
  long result = with_descriptor(lengthen_file, &(Resizing){mapping, BMON_FULL_LENGTH});
  mapping->is_growing = false;
  return result;
}

static long trim_file(void *argument) {
  const Resizing *resizing = argument;
  long fd = reopen(resizing->mapping);
  if (fd < 0)
    return fd;
  long result = SYS(ftruncate, fd, resizing->length);
  SYS(close, fd);
  return result;
}

long mapping_trim(Mapping *mapping, size_t length) {
  return with_descriptor(trim_file, &(Resizing){mapping, length});
}

size_t mapping_offset(const Mapping *mapping, const void *address) {
  const Segment *segment = mapping->segments;
  for (unsigned i = 0; (uintptr_t)address - (uintptr_t)segment->bytes >= bytes_size(i); i++)
    segment++;
  return segment->start + ((const char *)address - segment->bytes);
}
