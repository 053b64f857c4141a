#include "record/inside/roll.h"

#include "base/errors.h"
#include "base/notes.h"
#include "record/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 << 10 };

struct Roll {
  int fd;
  char *path;
  size_t scanned;     /* all records before this offset have been seen */
  GArray *pending;    /* the offsets of those that were not whole then, and may be processes */
  GArray *offsets;    /* of the entries */
  GHashTable *latest; /* by process id, the offset of its last entry */
};

static Roll *open_roll(const char *directory, int flags) {
  g_autofree char *path = g_build_filename(directory, BMON_ROLL_NAME, NULL);
  int fd = open(path, flags | O_NOFOLLOW | O_CLOEXEC, 0600);
  if (fd < 0)
    return NULL;
  Roll roll = {.fd = fd,
               .path = g_steal_pointer(&path),
               .scanned = sizeof(BmonRoll),
               .pending = g_array_new(FALSE, FALSE, sizeof(size_t)),
               .offsets = g_array_new(FALSE, FALSE, sizeof(size_t)),
               .latest = g_hash_table_new(NULL, NULL)};
  return g_memdup2(&roll, sizeof roll);
}

void roll_free(Roll *roll) {
  close(roll->fd);
  g_free(roll->path);
  g_array_unref(roll->pending);
  g_array_unref(roll->offsets);
  g_hash_table_unref(roll->latest);
  g_free(roll);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Roll, roll_free)

/* A small file shows whether holes are free here, before a large one could fill the disk. */
static bool make_sparse(int fd, size_t length) {
  struct stat status;
  if (ftruncate(fd, BMON_LEAST_LENGTH) != 0 || fstat(fd, &status) != 0)
    return false;
  errno = EOPNOTSUPP;
  return status.st_blocks * S_BLKSIZE < BMON_LEAST_LENGTH && ftruncate(fd, length) == 0;
}

static bool write_opening(int fd, const char *directory, size_t length) {
  struct statvfs disk;
  bool knows_disk = fstatvfs(fd, &disk) == 0 && disk.f_blocks > 0;
  size_t free_space = knows_disk ? disk.f_bavail * disk.f_frsize : SIZE_MAX;
  BmonProcess nobody = {
      .record = {BMON_PROCESS, (sizeof(BmonRoll) - sizeof(BmonHeader)) / BMON_WORD},
      .run_id = bmon_run_id(directory),
      .text_offset = offsetof(BmonRoll, text) - sizeof(BmonHeader)};
  BmonRoll start = {.opening = {{BMON_MAGIC, BMON_VERSION, sizeof(BmonHeader), sizeof start},
                                nobody,
                                {.times_room = bmon_times_room(free_space, length)}},
                    .boot_ns = clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC)};
  errno = ENOSPC;
  return pwrite(fd, &start, sizeof start, 0) == sizeof start;
}

Roll *roll_create(const char *directory, GError **error) {
  struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_FSIZE, &limit);
  size_t length = MIN((rlim_t)BMON_FULL_LENGTH, limit.rlim_cur / BMON_WORD * BMON_WORD);
  errno = EFBIG;
  g_autoptr(Roll) roll =
      length < BMON_LEAST_LENGTH ? NULL : open_roll(directory, O_RDWR | O_CREAT | O_EXCL);
  if (roll)
    flock(roll->fd, LOCK_SH); /* for roll_was_over_by */
  if (!roll || !make_sparse(roll->fd, length) || !write_opening(roll->fd, directory, length)) {
    fail(error, "%s", g_strerror(errno));
    return NULL;
  }
  return g_steal_pointer(&roll);
}

int roll_descriptor(const Roll *roll) {
  return roll->fd;
}

static bool read_at(const Roll *roll, size_t offset, void *bytes, size_t size) {
  return pread(roll->fd, bytes, size, offset) == (ssize_t)size;
}

static size_t used_size(const Roll *roll) {
  BmonHeader header;
  return read_at(roll, 0, &header, sizeof header) ? MIN(header.used, BMON_FULL_LENGTH) : 0;
}

/* The kind is stored last, so the rest is read after it. */
static void index_record(Roll *roll, size_t offset, BmonRecord record) {
  BmonProcess entry;
  if ((size_t)record.words * BMON_WORD < sizeof entry)
    return;
  if (record.kind == BMON_PENDING)
    g_array_append_val(roll->pending, offset);
  if ((record.kind != BMON_PROCESS && record.kind != BMON_MOVED) ||
      !read_at(roll, offset, &entry, sizeof entry))
    return;
  g_array_append_val(roll->offsets, offset);
  void *pid = GUINT_TO_POINTER(entry.pid);
  if (offset > GPOINTER_TO_SIZE(g_hash_table_lookup(roll->latest, pid)))
    g_hash_table_insert(roll->latest, pid, GSIZE_TO_POINTER(offset));
}

static void retry_pending(Roll *roll) {
  for (guint left = roll->pending->len; left > 0; left--) {
    size_t offset = g_array_index(roll->pending, size_t, 0);
    g_array_remove_index(roll->pending, 0);
    BmonRecord record;
    if (read_at(roll, offset, &record, sizeof record))
      index_record(roll, offset, record);
  }
}

static void scan(Roll *roll) {
  retry_pending(roll);
  for (size_t used = used_size(roll); roll->scanned < used;) {
    BmonRecord chunk[CHUNK_SIZE / sizeof(BmonRecord)];
    size_t start = roll->scanned, size = MIN(sizeof chunk, used - start);
    if (size < sizeof *chunk || !read_at(roll, start, chunk, size))
      return;
    while (roll->scanned + sizeof *chunk <= start + size) {
      BmonRecord record = chunk[(roll->scanned - start) / sizeof *chunk];
      if (record.words == 0)
        return;
      index_record(roll, roll->scanned, record);
      roll->scanned += (size_t)record.words * BMON_WORD;
    }
  }
}

bool roll_find(Roll *roll, pid_t pid, BmonProcess *entry) {
  scan(roll);
  size_t offset = GPOINTER_TO_SIZE(g_hash_table_lookup(roll->latest, GINT_TO_POINTER(pid)));
  return offset && read_at(roll, offset, entry, sizeof *entry);
}

static int lower_first(const void *left, const void *right) {
  size_t a = *(const size_t *)left, b = *(const size_t *)right;
  return (a > b) - (a < b);
}

GArray *roll_entries(Roll *roll) {
  scan(roll);
  g_array_sort(roll->offsets, lower_first);
  GArray *entries = g_array_new(FALSE, FALSE, sizeof(BmonProcess));
  BmonProcess entry;
  for (guint i = 0; i < roll->offsets->len; i++)
    if (read_at(roll, g_array_index(roll->offsets, size_t, i), &entry, sizeof entry))
      g_array_append_val(entries, entry);
  return entries;
}

void roll_end(Roll *roll) {
  uint32_t yes = true;
  if (pwrite(roll->fd, &yes, sizeof yes, offsetof(BmonRoll, has_ended)) != sizeof yes)
    note_warning("cannot write to %s: %s", roll->path, g_strerror(errno));
}

bool roll_pass_on_warnings(const Roll *roll) {
  BmonRoll start;
  if (!read_at(roll, 0, &start, sizeof start))
    return false;
  for (int i = 0; i < BMON_WARNING_COUNT; i++)
    if (start.warnings[i][0])
      note_warning("%.*s", BMON_WARNING_SIZE, start.warnings[i]);
  return start.topics != 0;
}

Input *roll_open_if_removed(const Roll *roll) {
  g_autofree char *by_descriptor = g_strdup_printf("/proc/self/fd/%d", roll->fd);
  return access(roll->path, F_OK) == 0 ? NULL : input_open(by_descriptor, NULL);
}

bool roll_was_over_by(const char *directory, int64_t moment_ns) {
  g_autoptr(Roll) roll = open_roll(directory, O_RDONLY);
  if (!roll || used_size(roll) == 0 || flock(roll->fd, LOCK_EX | LOCK_NB) != 0)
    return false;
  g_autoptr(GArray) entries = roll_entries(roll);
  for (guint i = 0; i < entries->len; i++) {
    const BmonProcess *entry = &g_array_index(entries, BmonProcess, i);
    bool may_run = !(entry->flags & BMON_PROCESS_EXITED) && (pid_t)entry->pid > 0 &&
                   (kill(entry->pid, 0) == 0 || errno == EPERM);
    if (may_run || entry->latest_ns >= moment_ns)
      return false;
  }
  return true;
}
