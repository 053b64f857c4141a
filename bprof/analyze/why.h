/* What each line's time consists of. */
#ifndef BPROF_ANALYZE_WHY_H
#define BPROF_ANALYZE_WHY_H

#include "analyze/totals.h"

/* Where several fit, the first one counts. */
typedef enum {
  REASON_BLOCKED,
  REASON_RUNNABLE,
  REASON_WAITING, /* one of the two above, where the profile does not say which */
  REASON_KERNEL,
  REASON_LIBRARY,
  REASON_ATOMIC,
  REASON_DIVIDE,
  REASON_MEMORY,
  REASON_BRANCH,
  REASON_VECTOR,
  REASON_FLOAT,
  REASON_INTEGER,
  REASON_UNKNOWN,
  REASON_COUNT,
} Reason;

/* The keys in JSON, and the words for people. */
extern const char *const REASON_KEYS[REASON_COUNT];
extern const char *const REASON_WORDS[REASON_COUNT];

Reason reason_of_work(Work work);

/* Which line a trace counts for, and why. */
typedef struct {
  Id location; /* NO_ID if it counts for none: it has no frame in the user's sources */
  const Frame *frame;
  Reason reason;
  const char *callee; /* interned: the function, not the user's, that the line called; or NULL */
} Cause;

/* `measure` is MEASURE_OWN or MEASURE_SELF. */
Cause cause_of_trace(const Profile *profile, const Trace *trace, Measure measure);

typedef struct {
  double weights[REASON_COUNT]; /* they add up to the line's cost, so with a base to its change */
  double current[REASON_COUNT]; /* the same with the base left out */
  const char *library_function; /* the heaviest callee behind REASON_LIBRARY, or NULL */
  double library_function_weight;
  int vector_bits; /* as in Instruction; VECTOR_BITS_NONE unless the profile has routines */
} Why;

/* An array of Why, one for each of totals->lines. */
GArray *whys_new(const Totals *totals, Measure measure);

bool why_is_known(const Why *why);

/* A few words, such as "memory 94%", "in strlen" or "scalar float"; "" for a line with no cost.
 * The caller frees them. */
char *why_words(const Why *why);

#endif
