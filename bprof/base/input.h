/* A profile's bytes as a stream: from a file or standard input, gzipped or not. */
#ifndef BPROF_BASE_INPUT_H
#define BPROF_BASE_INPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Input Input;

/* "-" is standard input. */
Input *input_open(const char *path, GError **error);
/* Copies the bytes, and does not unpack them. */
Input *input_from_bytes(const char *name, const void *bytes, size_t size);
void input_free(Input *input);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Input, input_free)

/* For messages: the path, or "standard input". */
const char *input_name(const Input *input);

/* The unread bytes, valid until the next peek. *size is `wanted` or more, except at the end of the
 * input. Memory grows with the bytes that really arrive, not with `wanted`. NULL on error. */
const uint8_t *input_peek(Input *input, size_t wanted, size_t *size, GError **error);

/* Consumes bytes that the last peek returned. */
void input_skip(Input *input, size_t size);

/* How many bytes were consumed. */
uint64_t input_position(const Input *input);

#endif
