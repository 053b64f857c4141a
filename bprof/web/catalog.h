/* The part of a profile that its traces and calls reach, numbered for the page. What a filter
 * dropped is not in it, and so is never served or exported. */
#ifndef BPROF_WEB_CATALOG_H
#define BPROF_WEB_CATALOG_H

#include "analyze/line_key.h"

/* Gives some of a profile's ids the numbers 0, 1, 2... */
typedef struct {
  GArray *ids; /* by number */
  Id *numbers; /* by id; NO_ID if it has none */
} Numbering;

/* One frame of one location, as numbers in the catalog. */
typedef struct {
  Id function, line, name;
  Id routine, instruction; /* NO_ID where the page has no machine code */
} PageSite;

typedef struct {
  const Profile *profile; /* borrowed */
  Numbering files, functions, threads, routines;
  GPtrArray *lines;    /* LineKey, with the profile's ids */
  GPtrArray *names;    /* interned */
  GArray *sites;       /* PageSite */
  Id *first_site;      /* by location, and one more for the end; the innermost frame first */
  GPtrArray *stacks;   /* a Trace for each distinct stack */
  Id *stack_of_trace;  /* by trace */
  Id *callee_of_trace; /* the name of what its own line calls or is blocked in, or NO_ID */
} Catalog;

/* Whose machine code the page gets: that of all sampled functions, or of the hot ones alone. */
typedef enum { CODE_OF_ALL, CODE_OF_HOT } CodeExtent;

Catalog *catalog_new(const Profile *profile, CodeExtent extent);
void catalog_free(Catalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Catalog, catalog_free)

/* -1 for NO_ID, as the page has it. */
static inline int32_t number_of(const Numbering *numbering, Id id) {
  return id == NO_ID ? -1 : (int32_t)numbering->numbers[id];
}

static inline Id id_at(const Numbering *numbering, guint number) {
  return g_array_index(numbering->ids, Id, number);
}

#endif
