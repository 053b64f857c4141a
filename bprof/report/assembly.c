/* --asm: a function's instructions with their costs, under their source lines. */
#include "analyze/excerpts.h"
#include "analyze/why.h"
#include "report/cells.h"
#include "report/json.h"
#include "report/line_text.h"
#include "report/overview.h"

#include <inttypes.h>

/* A longer function shows only so many instructions around each one that has a cost. */
enum { LONGEST_WHOLE = 150, CONTEXT = 6 };

typedef struct {
  const Totals *totals; /* scaled to the current run, with any base left out */
  LineTexts *texts;
  Table *table;
} Assembly;

static Row row_of_frame(const Frame *frame) {
  return (Row){
      .function = frame->function, .file = frame->file, .line = frame->line, .location = NO_ID};
}

static void add_row(const Assembly *assembly, const CodeRow *row, char *address, char *text) {
  const Tally *self = row && row->cost.self.weight ? &row->cost.self : NULL;
  bool has_callees = row && row->cost.inclusive.weight != row->cost.self.weight;
  table_row(assembly->table, self ? share_of(assembly->totals, self->weight) : 0);
  add_weight_cells(assembly->table, assembly->totals, "self", self);
  table_cell(assembly->table, "incl.", COLUMN_NUMBER,
             has_callees ? share_text(assembly->totals, row->cost.inclusive.weight) : NULL);
  table_cell(assembly->table, "kind", COLUMN_NUMBER,
             self ? g_strdup(REASON_WORDS[reason_of_work(row->listed.instruction.work)]) : NULL);
  table_cell(assembly->table, "address", COLUMN_NUMBER, address);
  table_cell(assembly->table, "line, instruction", COLUMN_TEXT, text);
}

static void add_source_row(const Assembly *assembly, const CodeRow *row) {
  const Profile *profile = assembly->totals->profile;
  Row line = row_of_frame(row->frames);
  g_autofree char *place = place_text(profile, &line);
  g_autofree char *text = line_text(assembly->texts, &line);
  if (place)
    add_row(
        assembly, NULL, NULL,
        g_strdup_printf("%s  %s", place, text ?: profile_function(profile, line.function)->name));
}

/* The callee, or for a jump within the routine, where it lands. NULL for any other instruction. */
static char *describe_target(const CodeRow *row) {
  uint64_t target = row->listed.instruction.target;
  Id index = row->routine && target ? routine_find_instruction(row->routine, target) : NO_ID;
  if (row->listed.target_name || index == NO_ID)
    return g_strdup(row->listed.target_name);
  return g_strdup_printf("%s+0x%" PRIx64, row->routine->symbol ?: "", target - row->routine->start);
}

static void add_instruction_row(const Assembly *assembly, const CodeRow *row, bool is_jumped_to) {
  g_autofree char *target = describe_target(row);
  add_row(assembly, row,
          g_strdup_printf("%s%" PRIx64, is_jumped_to ? "> " : "", row->listed.instruction.address),
          g_strconcat("    ", row->listed.text, target ? "  <" : NULL, target, ">", NULL));
}

static bool is_near_cost(const CodeRow *rows, guint count, guint index) {
  for (guint i = index - MIN(index, CONTEXT); i < count && i <= index + CONTEXT; i++)
    if (rows[i].cost.inclusive.weight)
      return true;
  return false;
}

static bool follows(const CodeRow *row, const CodeRow *before) {
  const Instruction *last = &before->listed.instruction;
  return !row->routine || row->listed.instruction.address == last->address + last->length;
}

/* Returns whether it has left instructions out. */
static bool add_copy(const Assembly *assembly, const CodeRow *rows, guint count, bool is_whole) {
  g_autoptr(GHashTable) targets = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < count; i++)
    if (rows[i].listed.instruction.flow != FLOW_CALL && rows[i].listed.instruction.target)
      g_hash_table_add(targets, GSIZE_TO_POINTER(rows[i].listed.instruction.target));
  const CodeRow *before = NULL;
  guint shown = 0;
  for (const CodeRow *row = rows; row < rows + count; row++) {
    if (!is_whole && count > LONGEST_WHOLE && !is_near_cost(rows, count, row - rows))
      continue;
    bool has_gap = before && !follows(row, before);
    if (has_gap)
      add_row(assembly, NULL, g_strdup("..."), NULL);
    if (!before || has_gap || row->frames->file != before->frames->file ||
        row->frames->line != before->frames->line)
      add_source_row(assembly, row);
    add_instruction_row(
        assembly, row,
        g_hash_table_contains(targets, GSIZE_TO_POINTER(row->listed.instruction.address)));
    before = row;
    shown++;
  }
  return shown < count;
}

static void print_title(const Profile *profile, Id function, const CodeRow *first,
                        const Screen *screen, FILE *out) {
  const char *name = profile_function(profile, function)->name;
  const char *module =
      first->module == NO_ID ? NULL : module_name(profile_module(profile, first->module));
  const char *symbol = first->routine ? first->routine->symbol : NULL;
  fputc('\n', out);
  if (!first->routine)
    print_prose(screen, out,
                "%s: its code cannot be read, as %s is gone, rebuilt, or for a processor that this "
                "bprof cannot decode.",
                name, module ?: "the binary");
  else if (symbol && !g_str_equal(symbol, name))
    print_prose(screen, out, "%s, within %s, in %s:", name, symbol, module);
  else
    print_prose(screen, out, "%s, in %s:", name, module);
}

static bool print_function(Assembly *assembly, const GArray *costs, Id function,
                           const ViewOptions *options, FILE *out) {
  const Profile *profile = assembly->totals->profile;
  g_autoptr(GArray) code = code_of_function(profile, costs, function);
  const CodeRow *rows = &g_array_index(code, CodeRow, 0);
  bool is_cut = false;
  for (guint first = 0, end = 0; first < code->len; first = end) {
    while (end < code->len && rows[end].routine == rows[first].routine)
      end++;
    g_autoptr(Table) table = assembly->table = table_new(&options->screen);
    is_cut |= add_copy(assembly, rows + first, end - first, options->rows == ALL_ROWS);
    print_title(profile, function, rows + first, &options->screen, out);
    table_print(table, out);
  }
  return is_cut;
}

void print_assembly(const Profile *profile, const ViewOptions *options, FILE *out) {
  const Screen *screen = &options->screen;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) costs = routine_costs_new(profile);
  g_autoptr(LineTexts) texts = line_texts_new(profile);
  Profile plain_profile = *profile;
  plain_profile.has_base = false;
  Totals current = *totals;
  current.profile = &plain_profile;
  current.scale =
      profile->has_base ? totals->total.weight + totals->total.base_weight : totals->scale;
  Assembly assembly = {&current, texts, NULL};
  print_total(totals, screen, out);
  guint shown = shown_functions(options, false);
  bool is_cut = false;
  for (guint i = 0; i < shown; i++)
    is_cut |=
        print_function(&assembly, costs, g_array_index(options->functions, Id, i), options, out);
  fputc('\n', out);
  print_prose(screen, out, "> marks where a jump lands.%s",
              is_cut ? " Instructions far from any cost are left out; -n 0 shows all." : "");
  print_more_functions(options, shown, out);
  if (profile->has_base)
    print_prose(screen, out, "The costs are this run's alone: the base's instructions are others.");
  print_losses(totals, screen, out);
}

typedef struct {
  const Profile *profile;
  const GArray *code;
} CodeRows;

static json_t *instruction_row(guint position, void *data) {
  const CodeRows *rows = data;
  const CodeRow *row = &g_array_index(rows->code, CodeRow, position);
  const Instruction *instruction = &row->listed.instruction;
  Row line = row_of_frame(row->frames);
  json_t *object = json_named_row(rows->profile, &line);
  json_object_set_new(object, "address", json_integer((json_int_t)instruction->address));
  json_set_text(object, "module",
                row->module == NO_ID ? NULL
                                     : module_name(profile_module(rows->profile, row->module)));
  json_set_text(object, "instruction", row->listed.text);
  json_set_text(object, "kind", REASON_KEYS[reason_of_work(instruction->work)]);
  json_set_number(object, "self", row->cost.self.weight);
  json_set_number(object, "inclusive", row->cost.inclusive.weight);
  g_autofree char *target = describe_target(row);
  if (instruction->target)
    json_object_set_new(object, "target", json_integer((json_int_t)instruction->target));
  if (target)
    json_set_text(object, "target_name", target);
  return object;
}

/* A function that was inlined into another chosen one would repeat its instructions. */
void json_assembly(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) costs = routine_costs_new(profile);
  g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(CodeRow));
  g_autoptr(GHashTable) listed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < shown_functions(options, true); i++) {
    g_autoptr(GArray) code =
        code_of_function(profile, costs, g_array_index(options->functions, Id, i));
    for (guint j = 0; j < code->len; j++) {
      const CodeRow *row = &g_array_index(code, CodeRow, j);
      if (g_hash_table_add(listed, g_strdup_printf("%p %" PRIx64, (void *)row->frames,
                                                   row->listed.instruction.address)))
        g_array_append_vals(all, row, 1);
    }
  }
  json_print(json_heading(totals), all->len, instruction_row, &(CodeRows){profile, all}, out);
}
