#include "read/folded.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/filling.h"
#include "read/line_reader.h"

#include <math.h>

typedef struct {
  Profile *profile;
  Id metric;
  LineReader *lines;
  GHashTable *locations; /* by name */
  GArray *stack;         /* Id */
  uint64_t stack_count, two_number_count;
  bool weights_are_counts;
} FoldedReader;

/* If the first `length` bytes are a stack, blanks and a weight, the stack's length; else 0. */
static size_t split_weight(const char *text, size_t length, double *weight) {
  size_t start = length;
  while (start > 0 && strchr("0123456789.eE+-", text[start - 1]))
    start--;
  if (start == 0 || start == length || !g_ascii_isspace(text[start - 1]))
    return 0;
  char *end;
  *weight = g_ascii_strtod(text + start, &end);
  if (end != text + length || fabs(*weight) > 0x1p64)
    return 0;
  while (start > 0 && g_ascii_isspace(text[start - 1]))
    start--;
  return start;
}

bool looks_like_folded_line(const char *text) {
  double weight;
  return split_weight(text, strlen(text), &weight) > 0;
}

static Id location_named(FoldedReader *reader, const char *name) {
  void *known;
  if (g_hash_table_lookup_extended(reader->locations, name, NULL, &known))
    return GPOINTER_TO_UINT(known);
  name = intern(name);
  Function function = {.name = name, .linkage_name = name, .file = NO_ID};
  Frame frame = {.function = profile_add_function(reader->profile, &function), .file = NO_ID};
  Id id = profile_add_location(reader->profile,
                               &(Location){.module = NO_ID, .frame_count = 1, .frames = &frame});
  g_hash_table_insert(reader->locations, (void *)name, GUINT_TO_POINTER(id));
  return id;
}

/* Fills the reader's stack, the leaf first. */
static bool split_frames(FoldedReader *reader, char *text, size_t length) {
  g_array_set_size(reader->stack, 0);
  for (char *end = text + length; end;) {
    *end = '\0';
    end = memrchr(text, ';', end - text);
    const char *name = g_strstrip(end ? end + 1 : text);
    if (!*name)
      continue;
    if (!line_reader_check_depth(reader->lines, reader->stack->len + 1))
      return false;
    Id location = location_named(reader, name);
    g_array_append_val(reader->stack, location);
  }
  return true;
}

static void read_line(FoldedReader *reader, char *text) {
  double weight, other;
  size_t length = split_weight(text, strlen(text), &weight);
  if (length == 0) {
    line_reader_skip(reader->lines, reader->lines->number);
    return;
  }
  reader->stack_count++;
  reader->two_number_count += split_weight(text, length, &other) > 0;
  reader->weights_are_counts &= weight >= 0 && weight == floor(weight);
  if (!split_frames(reader, text, length))
    return;
  Trace trace = {.locations = (const Id *)reader->stack->data,
                 .depth = reader->stack->len,
                 .thread = NO_ID,
                 .labels = NO_ID};
  profile_add_value(reader->profile, profile_add_trace(reader->profile, &trace), reader->metric,
                    (Value){.weight = weight, .samples = weight});
}

bool read_folded(Input *input, Profile *profile, GError **error) {
  g_autoptr(LineReader) lines = line_reader_new(input);
  g_autoptr(GHashTable) locations = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Id));
  FoldedReader reader = {.profile = profile,
                         .metric = profile_add_metric(profile, "samples", UNIT_COUNT),
                         .lines = lines,
                         .locations = locations,
                         .stack = stack,
                         .weights_are_counts = true};
  while (line_reader_next(lines))
    if (!line_is_blank_or_comment(lines->text))
      read_line(&reader, lines->text);
  if (!line_reader_finish(lines, "a stack, a space and a weight, as in \"main;work 12.5\"", error))
    return false;

  if (reader.stack_count == 0)
    return fail(error, "%s is empty but for blank lines and comments; record the profile again",
                input_name(input));
  if (reader.weights_are_counts)
    profile_metric(profile, reader.metric)->period = 1;
  else
    metric_forget_sample_counts(profile_metric(profile, reader.metric));
  if (reader.stack_count > 1 && reader.two_number_count == reader.stack_count)
    note_warning("%s: every line ends in two numbers, and only the last is taken as the weight; to "
                 "compare two profiles, give the earlier one to --base",
                 input_name(input));
  return true;
}
