#include "write/pprof_stream.h"

#include "format/pprof_extras.h"

#include <zlib.h>

enum { BUFFER_SIZE = 1 << 16, GZIP_WINDOW_BITS = MAX_WBITS + 16, ZLIB_MEMORY_LEVEL = 8 };

struct PprofStream {
  FILE *out;
  bool is_gzipped;
  z_stream gzip;
  GString *pending;
  GPtrArray *strings;
  GHashTable *string_indexes;
};

PprofStream *pprof_stream_new(FILE *out, bool is_gzipped) {
  PprofStream *stream = g_new0(PprofStream, 1);
  stream->out = out;
  stream->is_gzipped = is_gzipped;
  stream->pending = g_string_new(NULL);
  stream->strings = g_ptr_array_new_with_free_func(g_free);
  stream->string_indexes = g_hash_table_new(g_str_hash, g_str_equal);
  if (is_gzipped && deflateInit2(&stream->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW_BITS,
                                 ZLIB_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
    g_error("out of memory");
  pprof_stream_string(stream, "");
  return stream;
}

static void write_gzipped(PprofStream *stream, int zlib_flush) {
  stream->gzip.next_in = (Bytef *)stream->pending->str;
  stream->gzip.avail_in = stream->pending->len;
  do {
    Bytef packed[BUFFER_SIZE];
    stream->gzip.next_out = packed;
    stream->gzip.avail_out = sizeof packed;
    deflate(&stream->gzip, zlib_flush);
    fwrite(packed, 1, sizeof packed - stream->gzip.avail_out, stream->out);
  } while (stream->gzip.avail_out == 0);
}

static void write_pending(PprofStream *stream, int zlib_flush) {
  if (stream->is_gzipped)
    write_gzipped(stream, zlib_flush);
  else
    fwrite(stream->pending->str, 1, stream->pending->len, stream->out);
  g_string_truncate(stream->pending, 0);
}

void pprof_stream_put(PprofStream *stream, const Pprof__Profile *piece) {
  size_t start = stream->pending->len;
  g_string_set_size(stream->pending, start + pprof__profile__get_packed_size(piece));
  pprof__profile__pack(piece, (uint8_t *)stream->pending->str + start);
  if (stream->pending->len >= BUFFER_SIZE)
    write_pending(stream, Z_NO_FLUSH);
}

int64_t pprof_stream_string(PprofStream *stream, const char *string) {
  void *index;
  if (!string)
    return 0;
  if (g_hash_table_lookup_extended(stream->string_indexes, string, NULL, &index))
    return GPOINTER_TO_UINT(index);
  char *copy = g_strdup(string);
  g_hash_table_insert(stream->string_indexes, copy, GUINT_TO_POINTER(stream->strings->len));
  g_ptr_array_add(stream->strings, copy);
  return stream->strings->len - 1;
}

void pprof_stream_comment(PprofStream *stream, const char *comment) {
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_comment = 1;
  piece.comment = (int64_t[]){pprof_stream_string(stream, comment)};
  pprof_stream_put(stream, &piece);
}

void pprof_stream_remark(PprofStream *stream, const char *const *words) {
  g_autofree char *comment = remark_format(words);
  pprof_stream_comment(stream, comment);
}

void pprof_stream_finish(PprofStream *stream) {
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_string_table = stream->strings->len;
  piece.string_table = (char **)stream->strings->pdata;
  pprof_stream_put(stream, &piece);
  write_pending(stream, Z_FINISH);
  if (stream->is_gzipped)
    deflateEnd(&stream->gzip);
  g_string_free(stream->pending, TRUE);
  g_hash_table_unref(stream->string_indexes);
  g_ptr_array_unref(stream->strings);
  g_free(stream);
}
