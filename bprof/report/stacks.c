/* --stacks: whole stacks, the innermost frame first. */
#include "analyze/stacks.h"
#include "report/cells.h"
#include "report/overview.h"

/* Only a stack's first frame has a cost. */
static void add_frame(Table *table, const Totals *totals, const Tally *cost, const char *name,
                      guint repeats, const char *place) {
  table_row(table, cost ? share_of(totals, cost->weight) : 0);
  add_weight_cells(table, totals, "self", cost);
  if (totals->profile->has_base)
    table_cell(table, "", COLUMN_NUMBER,
               cost && change_is_significant(totals, cost) ? g_strdup("*") : NULL);
  g_autofree char *count = repeats > 1 ? g_strdup_printf("(%u times) ", repeats) : g_strdup("");
  g_autofree char *after = place ? g_strconcat("  ", place, NULL) : g_strdup("");
  table_name_cell(table, "stack, innermost first", count, name, after);
}

static void add_stack(Table *table, const Totals *totals, const Stack *stack) {
  g_autoptr(GPtrArray) names = g_ptr_array_new();
  stack_names(totals->profile, stack->trace, NAMELESS_BY_OFFSET, names);
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  profile_trace_frames(totals->profile, profile_trace(totals->profile, stack->trace), frames);
  for (guint i = 0, repeats; i < names->len; i += repeats) {
    const char *name = names->pdata[i];
    for (repeats = 1; i + repeats < names->len && names->pdata[i + repeats] == name;)
      repeats++;
    const Frame *frame = &g_array_index(frames, Frame, i);
    g_autofree char *place =
        frame->line ? place_text(totals->profile, &(Row){.file = frame->file, .line = frame->line})
                    : NULL;
    add_frame(table, totals, i == 0 ? &stack->cost : NULL, name, repeats, place);
  }
  if (stack->is_truncated)
    add_frame(table, totals, NULL, "(truncated)", 1, NULL);
  table_rule(table);
}

void print_stacks(const Profile *profile, const ViewOptions *options, FILE *out) {
  const Screen *screen = &options->screen;
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_FUNCTION);
  g_autoptr(GArray) stacks = stacks_new(profile, NAMELESS_BY_OFFSET);
  g_autoptr(Table) table = table_new(screen);
  guint shown = shown_rows(options, stacks->len, false);
  for (guint i = 0; i < shown; i++)
    add_stack(table, totals, &g_array_index(stacks, Stack, i));
  print_total(totals, screen, out);
  print_rows(table, shown, stacks->len, screen, out);
  fputc('\n', out);
  if (profile->has_base)
    print_prose(screen, out, "* marks a change beyond its 95%% sampling error.");
  print_losses(totals, screen, out);
}
