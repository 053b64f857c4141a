/* Where a process has code, as its /proc/PID/maps or the kernel's records tell it. */
#ifndef BPROF_UNWIND_MAPPINGS_H
#define BPROF_UNWIND_MAPPINGS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#define VDSO_NAME "[vdso]"

typedef struct CodeFile CodeFile;

typedef struct {
  uint64_t start, end, offset;
  uint64_t device, inode; /* the inode is 0 where no file is mapped */
  const char *path;       /* as the kernel gives it; interned in an array of mappings */
  bool is_executable, is_writable;
  CodeFile *file;        /* for its owner to set; NULL for code that is from no file */
  uint64_t checked_look; /* for unwind.c */
} Mapping;

/* Visits all mappings of a thread's process, in order. False if there are none to be read. */
bool visit_mappings(pid_t tid, void (*visit)(const Mapping *mapping, void *data), void *data);

/* The executable mappings of a process are an array of Mapping, in order and with no overlaps. */
GArray *mappings_new(void);

/* Replaces them with what /proc tells. False, with no change, if that tells nothing. */
bool mappings_read(GArray *mappings, pid_t tid);

/* The new one displaces what it overlaps. */
void mappings_add(GArray *mappings, const Mapping *mapping);

/* NULL if there is none. */
Mapping *mappings_find(const GArray *mappings, uint64_t address);

#endif
