/* A source file's bytes, by line. As for compilers, a line ends with LF, CR LF or a lone CR. */
#ifndef BPROF_SOURCE_SOURCE_TEXT_H
#define BPROF_SOURCE_SOURCE_TEXT_H

#include <glib.h>
#include <stdint.h>

typedef struct SourceText SourceText;

/* Refuses all but regular files of up to 1 GiB. */
SourceText *source_text_load(const char *path, GError **error);
void source_text_free(SourceText *text);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SourceText, source_text_free)

uint32_t source_text_line_count(const SourceText *text);

/* Line 1 to line_count as it is in the file, with its line end. Owned by `text`. */
const char *source_text_bytes(const SourceText *text, uint32_t line, size_t *size);

/* A line as valid UTF-8, with no byte order mark or line end; NULL if there is no such line. The
 * caller frees it. */
char *source_text_line(const SourceText *text, uint32_t line);

#endif
