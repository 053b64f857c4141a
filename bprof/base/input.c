#include "base/input.h"

#include "base/errors.h"
#include "base/notes.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

enum { CHUNK_SIZE = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16 };

/* Real profiles pack about 200 to 1 at best, so the ratio stops a gzip bomb early. */
enum { FREE_UNPACKED_MIB = 32, MAX_PACKING_RATIO = 300, MAX_UNPACKED_GIB = 16 };

struct Input {
  char *name;
  FILE *file; /* NULL once all is buffered */
  off_t file_size;
  uint64_t file_position;
  uint8_t *chunk; /* the file's bytes on their way to buffer; `zlib` points at the unused ones */
  z_stream zlib;
  bool is_gzipped, is_inside_member;
  uint64_t unpacked_size;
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
  input->file = fdopen(fd, "rb");
  input->chunk = g_malloc(CHUNK_SIZE);
  return input;
}

void input_free(Input *input) {
  g_clear_pointer(&input->file, fclose);
  if (input->is_gzipped)
    inflateEnd(&input->zlib);
  g_free(input->chunk);
  g_string_free(input->buffer, TRUE);
  g_free(input->name);
  g_free(input);
}

const char *input_name(const Input *input) {
  return input->name;
}

static bool fetch(Input *input, GError **error) {
  size_t count = fread(input->chunk, 1, CHUNK_SIZE, input->file);
  if (ferror(input->file))
    return fail(error, "cannot read %s: %s", input->name, g_strerror(errno));
  if (input->file_position == 0 && count >= 2 && memcmp(input->chunk, "\x1f\x8b", 2) == 0) {
    if (inflateInit2(&input->zlib, GZIP_WINDOW_BITS) != Z_OK)
      g_error("out of memory");
    input->is_gzipped = true;
  }
  input->zlib.next_in = input->chunk;
  input->zlib.avail_in = count;
  input->file_position += count;
  note_progress("reading", input->file_position, input->file_size);
  return true;
}

static bool check_unpacked_size(const Input *input, GError **error) {
  uint64_t packed_size = input->file_position - input->zlib.avail_in;
  if (input->unpacked_size <=
          ((uint64_t)FREE_UNPACKED_MIB << 20) + packed_size * MAX_PACKING_RATIO &&
      input->unpacked_size <= (uint64_t)MAX_UNPACKED_GIB << 30)
    return true;
  return fail(error,
              "%s unpacks to more than the limit of %d times its size or %d GiB; if it really is a "
              "profile, unpack it first",
              input->name, MAX_PACKING_RATIO, MAX_UNPACKED_GIB);
}

/* Gzip files that were joined with cat make one. */
static bool unpack(Input *input, GError **error) {
  size_t held = input->buffer->len;
  input->zlib.next_out = (Bytef *)g_string_set_size(input->buffer, held + CHUNK_SIZE)->str + held;
  input->zlib.avail_out = CHUNK_SIZE;
  int code = inflate(&input->zlib, Z_NO_FLUSH);
  input->unpacked_size += CHUNK_SIZE - input->zlib.avail_out;
  g_string_truncate(input->buffer, held + CHUNK_SIZE - input->zlib.avail_out);
  if (code != Z_OK && code != Z_STREAM_END)
    return fail(error, "%s is a %s gzip file; copy or record it again", input->name,
                code == Z_BUF_ERROR ? "cut" : "corrupt");
  input->is_inside_member = code == Z_OK;
  if (code == Z_STREAM_END)
    inflateReset(&input->zlib);
  return check_unpacked_size(input, error);
}

static bool read_chunk(Input *input, GError **error) {
  if (input->zlib.avail_in == 0 && !fetch(input, error))
    return false;
  if (input->zlib.avail_in == 0 && !input->is_inside_member) {
    g_clear_pointer(&input->file, fclose);
    return true;
  }
  if (input->is_gzipped)
    return unpack(input, error);
  g_string_append_len(input->buffer, (const char *)input->chunk, input->zlib.avail_in);
  input->zlib.avail_in = 0;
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
