/* No step here replaces a file, so processes that exit at the same instant need no lock, which
 * network file systems may not have. */
#include "plain_name.h"

#include "bmon_format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* How far another host's clock may be ahead. A profile from beyond that is an old one. */
enum { CLOCK_SKEW_SECONDS = 60, NS_PER_SECOND = 1000000000 };

int move_unless_taken(const char *from, const char *to) {
  if (renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
    return 0;
  /* Network file systems lack that flag. */
  if ((errno != EINVAL && errno != ENOSYS) || link(from, to) != 0)
    return -errno;
  unlink(from);
  return 0;
}

/* In a merged profile, the first process spans the whole run. Of a file that cannot be opened, we
 * know only when it was last written. */
static bool read_first_process(const char *path, BmonProcess *process) {
  int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  if (fd < 0) {
    struct stat file = {0};
    lstat(path, &file);
    process->start_ns = process->latest_ns =
        file.st_mtim.tv_sec * NS_PER_SECOND + file.st_mtim.tv_nsec;
    return true;
  }
  BmonHeader header;
  bool is_whole = pread(fd, &header, sizeof header, 0) == sizeof header &&
                  memcmp(header.magic, BMON_MAGIC, sizeof header.magic) == 0 &&
                  pread(fd, process, sizeof *process, header.header_size) == sizeof *process;
  close(fd);
  return is_whole && process->record.kind == BMON_PROCESS;
}

static bool overlapped(const Renaming *renaming, const char *path) {
  BmonProcess other;
  return read_first_process(path, &other) && other.latest_ns >= renaming->start_ns &&
         other.start_ns / NS_PER_SECOND <= time(NULL) + CLOCK_SKEW_SECONDS;
}

/* The old bmon.out is first moved aside, and judged there again: it may have been replaced since
 * we looked, and then it just keeps its new, unique name. */
static const char *clear_the_way(const Renaming *renaming) {
  struct stat old;
  if (lstat(renaming->plain, &old) != 0)
    return NULL;
  if (!S_ISREG(old.st_mode))
    return S_ISLNK(old.st_mode) ? "it is a symbolic link, not a regular file"
                                : "it is not a regular file";
  if (overlapped(renaming, renaming->plain))
    return NULL;
  int result = move_unless_taken(renaming->plain, renaming->aside);
  if (result == 0 && !overlapped(renaming, renaming->aside))
    unlink(renaming->aside);
  return result == 0 || result == -ENOENT ? NULL : strerrordesc_np(-result);
}

bool take_plain_name(const Renaming *renaming, const char **obstacle) {
  *obstacle = clear_the_way(renaming);
  if (*obstacle)
    return false;
  int result = move_unless_taken(renaming->profile, renaming->plain);
  if (result < 0 && result != -EEXIST)
    *obstacle = strerrordesc_np(-result);
  return result == 0;
}
