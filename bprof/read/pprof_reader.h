/* What the parts of the pprof reader share. */
#ifndef BPROF_READ_PPROF_READER_H
#define BPROF_READ_PPROF_READER_H

#include "read/id_map.h"
#include "read/pprof_split.h"

typedef struct {
  const char *name, *unit;
} PprofType;

/* Where in a sample's values one metric is. */
typedef struct {
  int weight;
  int samples, fraction; /* or -1 */
  double scale;
  bool has_negative_count;
} PprofColumns;

typedef struct {
  Id module;
  AddressKind address_kind;
  uint64_t bias; /* what to subtract from an address */
} PprofMapping;

typedef struct {
  Function function;
  Id file;       /* of its lines */
  Id id, module; /* what it was last added as, and in which module */
  bool is_dropped;
} PprofFunction;

/* What drop_frames does to a stack at a location. */
typedef enum { CUT_NOTHING, CUT_CALLEES, CUT_ITSELF } PprofCut;

typedef struct {
  Id location;
  uint32_t frame_count;
  PprofCut cut;
} PprofLocation;

typedef struct {
  const Input *input;
  Profile *profile;
  GPtrArray *strings;  /* interned */
  bool has_bad_string; /* some index was not in `strings` */

  GArray *types; /* PprofType */
  PprofType period_type;
  int64_t period;
  const char *default_type, *drop_pattern, *keep_pattern;
  GRegex *drop_frames, *keep_frames;
  GHashTable *comments; /* those that were seen */
  GHashTable *remarks;  /* from a kind and its first words to a GPtrArray of whole remarks */

  GArray *columns;  /* PprofColumns by metric id */
  int calls_column; /* or -1 */

  GArray *mappings, *functions, *locations; /* the id maps lead into these */
  IdMap mapping_ids, function_ids, location_ids;
} PprofReader;

/* Interned; NULL for the empty string, and for a bad index. */
const char *pprof_string(PprofReader *reader, int64_t index);

/* The remarks, as GStrv of the right length, of one kind and subject; or NULL. A subject is the
 * words after the kind that say what a remark is about: none, one or two. */
const GPtrArray *pprof_remarks(const PprofReader *reader, const char *kind, const char *first,
                               const char *second);

void pprof_add_remark(PprofReader *reader, GStrv words);

/* Adds the metrics, once the settings are read. */
bool pprof_add_metrics(PprofReader *reader, GError **error);
void pprof_add_values(PprofReader *reader, Id trace, const int64_t *values, bool is_base);
void pprof_finish_metrics(PprofReader *reader);

PprofVisit pprof_visit_mappings, pprof_visit_functions, pprof_visit_locations, pprof_visit_samples;

#endif
