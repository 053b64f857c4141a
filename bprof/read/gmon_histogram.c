#include "read/gmon_histogram.h"

/* glibc counts addresses in units of two bytes, and its bins have about two units. */
enum { UNIT_SIZE = 2, SCALE_ONE = 65536, MAX_PARTS = 8 };

typedef struct {
  Profile *profile;
  Id module;
  const GmonCode *code;
  const GmonHistogram *histogram;
  uint64_t scale; /* bins for each unit, in 1/65536 */
  unsigned turn;  /* which part of a bin gets the next odd tick */
} Sharer;

/* A unit's second byte, so that the unit goes to whatever begins in it. */
static uint64_t unit_address(const Sharer *sharer, uint64_t unit) {
  return sharer->histogram->low + UNIT_SIZE * unit + 1;
}

/* By the arithmetic that filled the bins. gprof's own is a few bytes off. */
static uint64_t first_unit(const Sharer *sharer, uint64_t bin) {
  return (bin * SCALE_ONE + sharer->scale - 1) / sharer->scale;
}

static void add_ticks(const Sharer *sharer, uint64_t unit, uint64_t ticks) {
  Location place = {
      .module = sharer->module, .address_kind = ADDRESS_ELF, .address = unit_address(sharer, unit)};
  Id location = profile_add_location(sharer->profile, &place);
  Trace trace = {.locations = &location, .depth = 1, .thread = NO_ID, .labels = NO_ID};
  uint64_t nanoseconds = ticks * NS_PER_SECOND / sharer->histogram->rate;
  profile_add_value(sharer->profile, profile_add_trace(sharer->profile, &trace), 0,
                    (Value){.weight = nanoseconds, .samples = ticks});
}

/* As gprof shares a bin between functions, but in whole ticks. */
static void share_evenly(Sharer *sharer, uint64_t first, uint64_t units, uint64_t ticks) {
  uint64_t parts = CLAMP(units, 1, MAX_PARTS);
  for (uint64_t i = 0; i < MIN(parts, ticks); i++)
    add_ticks(sharer, first + (sharer->turn + i) % parts * units / parts,
              ticks / parts + (i < ticks % parts));
  sharer->turn += ticks % parts;
}

/* Whether a hot bin and the next one are no further apart than the longest instruction. */
static bool runs_on(const GArray *hot_bins, guint index) {
  enum { BINS_PER_INSTRUCTION = 4 };
  const GmonBin *bin = &g_array_index(hot_bins, GmonBin, index);
  return index + 1 < hot_bins->len && bin[1].index - bin[0].index <= BINS_PER_INSTRUCTION;
}

/* The bin in which a hot loop ends also holds the start of the cold line after it, and likewise
 * at its beginning. So within a function, a bin with heat on only one side goes to that side. */
static void add_bin(Sharer *sharer, guint index) {
  const GArray *hot_bins = sharer->histogram->hot_bins;
  const GmonBin *bin = &g_array_index(hot_bins, GmonBin, index);
  uint64_t first = first_unit(sharer, bin->index), end = first_unit(sharer, bin->index + 1ULL);
  bool is_hot_before = index > 0 && runs_on(hot_bins, index - 1);
  if (is_hot_before != runs_on(hot_bins, index) && end - first <= MAX_PARTS &&
      gmon_code_is_one_function(sharer->code, unit_address(sharer, first),
                                unit_address(sharer, end - 1)))
    add_ticks(sharer, is_hot_before ? first : end - 1, bin->ticks);
  else
    share_evenly(sharer, first, end - first, bin->ticks);
}

void gmon_add_histogram(Profile *profile, Id module, const GmonCode *code,
                        const GmonHistogram *histogram) {
  /* glibc works this out in single precision. */
  float ratio =
      (float)(UNIT_SIZE * histogram->bin_count) / (float)(histogram->high - histogram->low);
  Sharer sharer = {profile, module, code, histogram, CLAMP(ratio * SCALE_ONE, 1, SCALE_ONE), 0};
  profile_metric(profile, 0)->period = NS_PER_SECOND / histogram->rate;
  for (guint i = 0; i < histogram->hot_bins->len; i++)
    add_bin(&sharer, i);
}
