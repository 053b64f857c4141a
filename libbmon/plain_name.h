/* How a finished profile gets the name bmon.out. Both libbmon and bprof compile this. */
#ifndef BMON_PLAIN_NAME_H
#define BMON_PLAIN_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* The three paths lie in one directory. */
typedef struct {
  const char *profile; /* whole, and under a unique name */
  const char *plain;
  const char *aside; /* a name that no file has */
  int64_t start_ns;  /* of the run, since the Unix epoch */
} Renaming;

/* Replaces the profile of an earlier run, and spares that of one that ran beside ours. Returns
 * whether the name was taken. If something else was in the way, `obstacle` says what. */
bool take_plain_name(const Renaming *renaming, const char **obstacle);

/* Returns 0 or -errno. */
int move_unless_taken(const char *from, const char *to);

#endif
