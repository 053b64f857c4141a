#include "base/input.h"

#include "base/errors.h"
#include "base/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_SIZE = 1 << 16 };

struct Input {
  char *name;
  gzFile file; /* NULL once all is buffered */
  off_t file_size;
  GString *buffer;
  size_t start; /* of the unread bytes in buffer */
  uint64_t position;
};

Input *input_from_bytes(const char *name, const void *bytes, size_t size) {
  Input *input = g_new0(Input, 1);
  input->name = g_strdup(name);
  input->buffer = g_string_new_len(bytes, size);
  return input;
}

Input *input_open(const char *path, GError **error) {
  bool is_stdin = g_str_equal(path, "-");
  int fd = is_stdin ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) {
    fail(error, "cannot read %s: %s; check the name and its permissions", path, g_strerror(errno));
    return NULL;
  }
  Input *input = input_from_bytes(is_stdin ? "standard input" : path, "", 0);
  struct stat status;
  input->file_size = fstat(fd, &status) == 0 ? status.st_size : 0;
  input->file = gzdopen(fd, "rb");
  return input;
}

void input_free(Input *input) {
  g_clear_pointer(&input->file, gzclose);
  g_string_free(input->buffer, TRUE);
  g_free(input->name);
  g_free(input);
}

const char *input_name(const Input *input) {
  return input->name;
}

static bool read_chunk(Input *input, GError **error) {
  size_t held = input->buffer->len;
  g_string_set_size(input->buffer, held + CHUNK_SIZE);
  int count = gzread(input->file, input->buffer->str + held, CHUNK_SIZE);
  g_string_truncate(input->buffer, held + MAX(count, 0));
  note_progress("reading", gzoffset(input->file), input->file_size);
  if (count == CHUNK_SIZE)
    return true;

  int code;
  gzerror(input->file, &code);
  if (code == Z_ERRNO)
    return fail(error, "cannot read %s: %s", input->name, g_strerror(errno));
  if (code != Z_OK)
    return fail(error, "%s is a %s gzip file; copy or record it again", input->name,
                code == Z_BUF_ERROR ? "cut" : "corrupt");
  g_clear_pointer(&input->file, gzclose);
  return true;
}

const uint8_t *input_peek(Input *input, size_t wanted, size_t *size, GError **error) {
  if (input->file && input->buffer->len - input->start < wanted) {
    g_string_erase(input->buffer, 0, input->start);
    input->start = 0;
    while (input->file && input->buffer->len < wanted)
      if (!read_chunk(input, error))
        return NULL;
  }
  *size = input->buffer->len - input->start;
  return (const uint8_t *)input->buffer->str + input->start;
}

void input_skip(Input *input, size_t size) {
  input->start += size;
  input->position += size;
}

uint64_t input_position(const Input *input) {
  return input->position;
}
