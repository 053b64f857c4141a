/* Writes the annotated copy of each of the user's sources: all of them, or none. */
#ifndef BPROF_REPORT_ANNOTATE_H
#define BPROF_REPORT_ANNOTATE_H

#include "report/listing.h"
#include "source/tree.h"

#define DEFAULT_SUFFIX ".bprof"

typedef struct {
  const char *suffix;
  const char *directory; /* of the mirror tree; NULL puts each copy beside its source */
  bool is_sampled_only;  /* no copy of a file that has no cost */
  ListingColumns columns;
} AnnotateOptions;

/* Returns the paths that it wrote, which the array owns; NULL on error. */
GPtrArray *annotate(const Totals *totals, const SourceTree *tree, const AnnotateOptions *options,
                    GError **error);

#endif
