#include "source/source_text.h"

#include "base/errors.h"

#include <errno.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { MAX_SOURCE_SIZE = 1 << 30 };

struct SourceText {
  char *bytes;
  GArray *starts; /* uint32_t offset of each line, and then of the end */
};

static bool read_source(const char *path, char **bytes, gsize *size, GError **error) {
  struct stat status;
  if (stat(path, &status) != 0)
    return fail(error, "cannot read %s: %s", path, g_strerror(errno));
  if (!S_ISREG(status.st_mode) || status.st_size > MAX_SOURCE_SIZE)
    return fail(error, "cannot read %s: a source must be a regular file of up to 1 GiB", path);
  return g_file_get_contents(path, bytes, size, error);
}

/* A line ends with LF, CRLF or CR, and may hold a NUL. There is one at `end` too. */
static const char *next_line(const char *place, const char *end, bool has_returns) {
  if (!has_returns) {
    const char *feed = memchr(place, '\n', end - place);
    return feed ? feed + 1 : end;
  }
  while ((place += strcspn(place, "\r\n")) < end)
    if (*place++)
      return place + (place[-1] == '\r' && *place == '\n');
  return end;
}

SourceText *source_text_load(const char *path, GError **error) {
  char *bytes;
  gsize size;
  if (!read_source(path, &bytes, &size, error))
    return NULL;
  SourceText *text = g_new(SourceText, 1);
  *text = (SourceText){bytes, g_array_new(FALSE, FALSE, sizeof(uint32_t))};
  bool has_returns = memchr(bytes, '\r', size);
  enum { BATCH = 256 };
  uint32_t starts[BATCH] = {0}, count = 1;
  for (uint32_t start = 0; start < size; starts[count++] = start) {
    start = next_line(bytes + start, bytes + size, has_returns) - bytes;
    if (count == BATCH) {
      g_array_append_vals(text->starts, starts, count);
      count = 0;
    }
  }
  g_array_append_vals(text->starts, starts, count);
  return text;
}

void source_text_free(SourceText *text) {
  g_array_unref(text->starts);
  g_free(text->bytes);
  g_free(text);
}

uint32_t source_text_line_count(const SourceText *text) {
  return text->starts->len - 1;
}

const char *source_text_bytes(const SourceText *text, uint32_t line, size_t *size) {
  const uint32_t *start = &g_array_index(text->starts, uint32_t, line - 1);
  *size = start[1] - start[0];
  return text->bytes + *start;
}

char *source_text_line(const SourceText *text, uint32_t line) {
  if (line == 0 || line > source_text_line_count(text))
    return NULL;
  size_t size;
  const char *bytes = source_text_bytes(text, line, &size);
  if (line == 1 && g_str_has_prefix(bytes, BYTE_ORDER_MARK)) {
    bytes += strlen(BYTE_ORDER_MARK);
    size -= strlen(BYTE_ORDER_MARK);
  }
  while (size > 0 && (bytes[size - 1] == '\n' || bytes[size - 1] == '\r'))
    size--;
  return g_utf8_make_valid(bytes, size);
}
