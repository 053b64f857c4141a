/* --export=folded and folded-lines: one line for each stack, as flame graph tools read them. */
#include "analyze/stacks.h"
#include "base/notes.h"
#include "base/text.h"
#include "write/exports.h"

#include <math.h>

typedef struct {
  const Profile *profile;
  GHashTable *spellings; /* by interned name */
  GPtrArray *names;
  FrameNaming naming;
} FoldedWriter;

typedef struct {
  const char **frames; /* interned, the root first, then NULL */
  Tally cost;
} FoldedLine;

/* The format has no escapes. Like perf's converters, this turns a semicolon into a colon. */
static const char *spell(FoldedWriter *writer, const char *name) {
  const char *spelling = g_hash_table_lookup(writer->spellings, name);
  if (spelling)
    return spelling;
  g_autofree char *printable = g_strstrip(g_strdelimit(text_printable(name), ";", ':'));
  /* A line that begins with # is a comment. */
  g_autofree char *safe = g_strconcat(*printable == '#' || !*printable ? "_" : "", printable, NULL);
  spelling = intern(safe);
  g_hash_table_insert(writer->spellings, (void *)name, (void *)spelling);
  return spelling;
}

static FoldedLine line_of(FoldedWriter *writer, const Stack *stack) {
  stack_names(writer->profile, stack->trace, writer->naming, writer->names);
  guint depth = writer->names->len;
  FoldedLine line = {.frames = g_new0(const char *, depth + 1), .cost = stack->cost};
  for (guint i = 0; i < depth; i++)
    line.frames[i] = spell(writer, writer->names->pdata[depth - 1 - i]);
  return line;
}

static void clear_line(void *line) {
  g_free(((FoldedLine *)line)->frames);
}

static int compare_lines(const void *left, const void *right) {
  const char **a = ((const FoldedLine *)left)->frames, **b = ((const FoldedLine *)right)->frames;
  for (; *a && *a == *b; a++)
    b++;
  return g_strcmp0(*a, *b);
}

/* Never with an exponent, which flamegraph.pl cannot read. */
static void put_weight(FILE *out, double weight) {
  enum { DIGITS = 15, MAX_DECIMALS = 24 };
  char text[128], format[16];
  int decimals = weight == floor(weight) ? 0 : DIGITS - 1 - (int)floor(log10(fabs(weight)));
  decimals = CLAMP(decimals, 0, MAX_DECIMALS);
  g_snprintf(format, sizeof format, "%%.%df", decimals);
  size_t length = strlen(g_ascii_formatd(text, sizeof text, format, weight + 0.0));
  while (decimals > 0 && text[length - 1] == '0')
    length--;
  fprintf(out, " %.*s", (int)length - (text[length - 1] == '.'), text);
}

static void put_line(FILE *out, const FoldedLine *line, bool has_base) {
  if (line->cost.weight == 0 && !has_base)
    return;
  for (const char **frame = line->frames; *frame; frame++) {
    if (frame > line->frames)
      fputc(';', out);
    fputs(*frame, out);
  }
  if (has_base)
    put_weight(out, line->cost.base_weight);
  put_weight(out, line->cost.weight + line->cost.base_weight);
  fputc('\n', out);
}

static bool write_stacks(const Profile *profile, FrameNaming naming, FILE *out) {
  g_autoptr(GHashTable) spellings = g_hash_table_new(NULL, NULL);
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  FoldedWriter writer = {profile, spellings, names, naming};
  g_autoptr(GArray) stacks = stacks_new(profile, naming);
  g_autoptr(GArray) lines = g_array_sized_new(FALSE, FALSE, sizeof(FoldedLine), stacks->len);
  g_array_set_clear_func(lines, clear_line);
  bool has_negative = false;
  for (guint i = 0; i < stacks->len; i++) {
    FoldedLine line = line_of(&writer, &g_array_index(stacks, Stack, i));
    has_negative |= line.cost.weight < 0;
    g_array_append_val(lines, line);
  }
  g_array_sort(lines, compare_lines);
  for (guint i = 0; i < lines->len; i++) {
    FoldedLine *line = &g_array_index(lines, FoldedLine, i);
    /* Different names may be spelled alike. */
    if (i + 1 < lines->len && compare_lines(line, line + 1) == 0)
      tally_add(&line[1].cost, &line->cost);
    else
      put_line(out, line, profile->has_base);
  }
  if (has_negative && !profile->has_base)
    note_warning("some stacks have negative weights, which bprof reads but flamegraph.pl drops");
  return true;
}

bool write_folded(const Profile *profile, FILE *out, G_GNUC_UNUSED GError **error) {
  return write_stacks(profile, NAMELESS_BY_MODULE, out);
}

bool write_folded_lines(const Profile *profile, FILE *out, G_GNUC_UNUSED GError **error) {
  return write_stacks(profile, FRAMES_BY_LINE, out);
}
