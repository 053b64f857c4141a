#include "analyze/why.h"

#include "analyze/recording.h"
#include "base/hash.h"
#include "base/names.h"
#include "model/routine.h"

const char *const REASON_KEYS[REASON_COUNT] = {
    "blocked", "runnable", "waiting", "kernel", "library", "atomic",  "divide",
    "memory",  "branch",   "vector",  "float",  "integer", "unknown",
};

const char *const REASON_WORDS[REASON_COUNT] = {
    "blocked", "waiting for CPU", "waiting", "kernel",       "library", "atomic",  "divide",
    "memory",  "branch",          "vector",  "scalar float", "integer", "unknown",
};

Reason reason_of_work(Work work) {
  static const Reason reasons[WORK_COUNT] = {
      [WORK_UNKNOWN] = REASON_UNKNOWN, [WORK_ATOMIC] = REASON_ATOMIC,
      [WORK_DIVIDE] = REASON_DIVIDE,   [WORK_MEMORY] = REASON_MEMORY,
      [WORK_BRANCH] = REASON_BRANCH,   [WORK_VECTOR] = REASON_VECTOR,
      [WORK_FLOAT] = REASON_FLOAT,     [WORK_INTEGER] = REASON_INTEGER,
  };
  return reasons[work];
}

static Reason reason_of_trace(const Trace *trace, bool is_in_library) {
  switch (trace->activity) {
  case ACTIVITY_BLOCKED:
    return REASON_BLOCKED;
  case ACTIVITY_RUNNABLE:
    return REASON_RUNNABLE;
  case ACTIVITY_WAITING:
    return REASON_WAITING;
  case ACTIVITY_KERNEL:
    return REASON_KERNEL;
  default:
    return is_in_library ? REASON_LIBRARY : reason_of_work(trace->work);
  }
}

Cause cause_of_trace(const Profile *profile, const Trace *trace, Measure measure) {
  const char *callee = NULL;
  for (uint32_t i = 0; i < trace->depth; i++) {
    const Location *location = profile_location(profile, trace->locations[i]);
    /* The source calls "strlen", be it a stub, "__strlen_avx2" or nameless code that runs. */
    if (callee && location->imported_callee)
      callee = location->imported_callee;
    for (uint32_t j = 0; j < location->frame_count; j++) {
      const Frame *frame = &location->frames[j];
      if (measure == MEASURE_SELF || frame_is_yours(profile, frame))
        return (Cause){trace->locations[i], frame, reason_of_trace(trace, callee != NULL), callee};
      callee = profile_function(profile, frame->function)->name;
    }
  }
  return (Cause){.location = NO_ID, .reason = reason_of_trace(trace, true)};
}

static void add_weight(Why *why, Reason reason, double weight, bool is_base) {
  why->weights[reason] += weight;
  if (!is_base)
    why->current[reason] += weight;
}

/* `callees` is one line's table from a name to its weight, and is made on demand. */
static void add_callee(Why *why, GHashTable **callees, const char *callee, double weight) {
  if (!*callees)
    *callees = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  double *sum = g_hash_table_lookup(*callees, callee);
  if (!sum) {
    sum = g_new0(double, 1);
    g_hash_table_insert(*callees, (void *)callee, sum);
  }
  *sum += weight;
  if (!why->library_function || *sum > why->library_function_weight) {
    why->library_function = callee;
    why->library_function_weight = *sum;
  }
}

static void add_traces(GArray *whys, const Totals *totals, Measure measure) {
  const Profile *profile = totals->profile;
  Profile running;
  bool shows_wall_time = running_part_of(profile, &running);
  g_autofree GHashTable **callees = g_new0(GHashTable *, whys->len);
  for (Id id = 0; id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    double weight = tally_of_trace(profile, id).weight;
    Id row = line_row_of_trace(totals, id, measure);
    if (row == NO_ID)
      continue;
    Cause cause = cause_of_trace(profile, trace, measure);
    Why *why = &g_array_index(whys, Why, row);
    /* In an export of release 1.0.0, one trace holds both the running and the waiting. */
    if (shows_wall_time && !activity_is_waiting(trace->activity)) {
      double cpu = tally_of_trace(&running, id).weight;
      add_weight(why, REASON_WAITING, weight - cpu, trace->is_base);
      weight = cpu;
    }
    add_weight(why, cause.reason, weight, trace->is_base);
    if (cause.reason == REASON_LIBRARY && !trace->is_base && weight != 0)
      add_callee(why, &callees[row], cause.callee, weight);
  }
  for (guint row = 0; row < whys->len; row++)
    g_clear_pointer(&callees[row], g_hash_table_unref);
}

static guint hash_line_key(const void *key) {
  return hash_mix(0, GPOINTER_TO_SIZE(key));
}

static void *line_key(Id file, uint32_t line) {
  return GSIZE_TO_POINTER((uint64_t)file << 32 | line);
}

/* An instruction belongs to its own line and, if that is not the user's, to the user's line that
 * inlined it. */
static void add_vector_bits(GHashTable *by_line, const Profile *profile, const Routine *routine) {
  for (guint i = 0; i < routine->instructions->len; i++) {
    const ListedInstruction *listed = routine_instruction(routine, i);
    int bits = listed->instruction.vector_bits;
    for (uint32_t j = 0; bits != VECTOR_BITS_NONE && j < listed->frame_count; j++) {
      const Frame *frame = routine_frames(routine, listed) + j;
      Why *why = g_hash_table_lookup(by_line, line_key(frame->file, frame->line));
      if (why && bits > why->vector_bits)
        why->vector_bits = bits;
      if (frame_is_yours(profile, frame))
        break;
    }
  }
}

GArray *whys_new(const Totals *totals, Measure measure) {
  GArray *whys = g_array_sized_new(FALSE, FALSE, sizeof(Why), totals->lines->len);
  for (guint row = 0; row < totals->lines->len; row++)
    g_array_append_vals(whys, &(Why){.vector_bits = VECTOR_BITS_NONE}, 1);
  add_traces(whys, totals, measure);
  const Profile *profile = totals->profile;
  g_autoptr(GHashTable) by_line = g_hash_table_new(hash_line_key, NULL);
  for (guint i = 0; profile->routines->len > 0 && i < totals->lines->len; i++) {
    const Row *row = &g_array_index(totals->lines, Row, i);
    if (row->line > 0)
      g_hash_table_insert(by_line, line_key(row->file, row->line), &g_array_index(whys, Why, i));
  }
  for (Id id = 0; id < profile->routines->len; id++)
    add_vector_bits(by_line, profile, profile_routine(profile, id));
  return whys;
}

bool why_is_known(const Why *why) {
  for (Reason reason = 0; reason < REASON_UNKNOWN; reason++)
    if (why->current[reason] != 0)
      return true;
  return false;
}

static Reason heaviest_reason(const Why *why, Reason left_out) {
  Reason heaviest = left_out == 0;
  for (Reason reason = 0; reason < REASON_COUNT; reason++)
    if (reason != left_out && why->current[reason] > why->current[heaviest])
      heaviest = reason;
  return heaviest;
}

static void append_reason(GString *words, const Why *why, Reason reason, double total) {
  enum { WIDEST_CALLEE = 32 };
  static const double NEARLY_ALL = 0.995;
  double weight = why->current[reason];
  if (reason == REASON_LIBRARY && 2 * why->library_function_weight >= weight) {
    g_autofree char *name = name_abbreviate(why->library_function, WIDEST_CALLEE);
    g_string_append_printf(words, "in %s", name);
    weight = why->library_function_weight;
  } else if (reason == REASON_VECTOR && why->vector_bits > VECTOR_BITS_SCALAR) {
    g_string_append_printf(words, "%d-bit vector", why->vector_bits);
  } else {
    g_string_append(words, REASON_WORDS[reason]);
  }
  if (weight < NEARLY_ALL * total)
    g_string_append_printf(words, " %.0f%%", 100 * weight / total);
}

char *why_words(const Why *why) {
  static const double WORTH_NAMING = 0.2;
  double total = 0;
  for (Reason reason = 0; reason < REASON_COUNT; reason++)
    total += why->current[reason];
  GString *words = g_string_new(NULL);
  Reason first = heaviest_reason(why, REASON_COUNT), second = heaviest_reason(why, first);
  if (total > 0)
    append_reason(words, why, first, total);
  if (total > 0 && why->current[second] >= WORTH_NAMING * total)
    append_reason(g_string_append(words, ", "), why, second, total);
  return g_string_free(words, FALSE);
}
