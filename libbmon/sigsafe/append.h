/* Builds strings without stdio. */
#ifndef BMON_SIGSAFE_APPEND_H
#define BMON_SIGSAFE_APPEND_H

#include <stddef.h>
#include <stdint.h>

/* Appends to a string in a buffer of `size` bytes, and cuts off what does not fit. */
void append(char *buffer, size_t size, const char *text);
void append_number(char *buffer, size_t size, uint64_t number, unsigned base, int least_digits);

#endif
