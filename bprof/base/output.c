#include "base/output.h"

#include "base/errors.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 16 };

struct Output {
  char *path;
  char *temporary; /* NULL when written in place, and once published */
  int nameless;    /* the descriptor of a file that has no name yet, or -1 */
  FILE *stream;
  char *buffer; /* of the stream; the default one costs a system call for each page */
};

static unsigned temporary_count;
static sigset_t usual_mask;

static void hold_interrupts(void) {
  if (temporary_count++ > 0)
    return;
  sigset_t interrupts;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  sigaddset(&interrupts, SIGTERM);
  sigaddset(&interrupts, SIGHUP);
  sigaddset(&interrupts, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &interrupts, &usual_mask);
}

static void forget_temporary(Output *output) {
  g_clear_pointer(&output->temporary, g_free);
  if (output->nameless >= 0)
    close(output->nameless);
  if (--temporary_count == 0)
    pthread_sigmask(SIG_SETMASK, &usual_mask, NULL);
}

static bool fail_to_write(const Output *output, GError **error) {
  const char *remedy = errno == ENOSPC || errno == EDQUOT || errno == EFBIG
                           ? "make room, or choose another place with -o"
                           : "choose another place with -o";
  return fail(error, "cannot write %s: %s; %s", output->path, g_strerror(errno), remedy);
}

static bool is_written_in_place(const char *path) {
  struct stat status;
  return g_str_equal(path, "/dev/stdout") || g_str_equal(path, "/dev/stderr") ||
         g_str_has_prefix(path, "/dev/fd/") ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

/* Each unpublished file takes a descriptor, and there may be thousands. */
static bool has_spare_descriptors(int latest) {
  enum { SPARE = 16 };
  struct rlimit limit;
  if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && (rlim_t)latest + SPARE >= limit.rlim_cur) {
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
  }
  return (rlim_t)latest + SPARE < limit.rlim_cur;
}

/* A file with no name goes with us, however we end. Only /proc can give it one later. */
static int open_nameless(const char *directory) {
  int fd = access("/proc/self/fd", X_OK) == 0
               ? open(directory, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
               : -1;
  if (fd < 0 || has_spare_descriptors(fd))
    return fd;
  close(fd);
  return -1;
}

static FILE *open_temporary(Output *output) {
  g_autofree char *directory = g_path_get_dirname(output->path);
  hold_interrupts();
  output->temporary = g_build_filename(directory, ".bprof-XXXXXX", NULL);
  output->nameless = open_nameless(directory);
  int fd = output->nameless >= 0 ? fcntl(output->nameless, F_DUPFD_CLOEXEC, 0)
                                 : g_mkstemp_full(output->temporary, O_WRONLY | O_CLOEXEC, 0666);
  if (fd >= 0)
    return fdopen(fd, "w");
  int cause = errno;
  forget_temporary(output);
  errno = cause;
  return NULL;
}

/* A link cannot replace a file, so for that it has a temporary name for an instant. */
static bool put_in_place(Output *output) {
  if (output->nameless < 0)
    return rename(output->temporary, output->path) == 0;
  g_autofree char *handle = g_strdup_printf("/proc/self/fd/%d", output->nameless);
  if (linkat(AT_FDCWD, handle, AT_FDCWD, output->path, AT_SYMLINK_FOLLOW) == 0)
    return true;
  if (errno != EEXIST)
    return false;
  g_autofree char *name = g_strdup_printf("%s%08x", output->temporary, g_random_int());
  if (linkat(AT_FDCWD, handle, AT_FDCWD, name, AT_SYMLINK_FOLLOW) != 0)
    return false;
  bool is_placed = rename(name, output->path) == 0;
  int cause = errno;
  if (!is_placed)
    unlink(name);
  errno = cause;
  return is_placed;
}

Output *output_open(const char *path, GError **error) {
  g_autoptr(Output) output = g_new0(Output, 1);
  output->nameless = -1;
  bool is_stdout = !path || g_str_equal(path, "-");
  output->path = g_strdup(is_stdout ? "standard output" : path);
  if (is_stdout)
    output->stream = stdout;
  else
    output->stream = is_written_in_place(path) ? fopen(path, "we") : open_temporary(output);
  if (!output->stream) {
    fail_to_write(output, error);
    return NULL;
  }
  if (!is_stdout) {
    output->buffer = g_malloc(BUFFER_SIZE);
    setvbuf(output->stream, output->buffer, _IOFBF, BUFFER_SIZE);
  }
  return g_steal_pointer(&output);
}

FILE *output_stream(Output *output) {
  return output->stream;
}

bool output_close(Output *output, GError **error) {
  FILE *stream = g_steal_pointer(&output->stream);
  if (!stream)
    return true;
  bool written = fflush(stream) == 0 && !ferror(stream);
  if (stream != stdout)
    written &= fclose(stream) == 0;
  g_clear_pointer(&output->buffer, g_free);
  return written || fail_to_write(output, error);
}

bool output_publish(Output *output, GError **error) {
  if (!output_close(output, error))
    return false;
  if (!output->temporary)
    return true;
  if (!put_in_place(output))
    return fail_to_write(output, error);
  forget_temporary(output);
  return true;
}

void output_free(Output *output) {
  output_close(output, NULL);
  if (output->temporary) {
    if (output->nameless < 0)
      unlink(output->temporary);
    forget_temporary(output);
  }
  g_free(output->path);
  g_free(output);
}
