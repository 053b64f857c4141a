/* --export=quickfix. This form of a warning is the one that Vim, Emacs and VS Code all take. */
#include "analyze/why.h"
#include "base/names.h"
#include "base/notes.h"
#include "base/text.h"
#include "report/cells.h"

#include <math.h>

enum { WIDEST_NAME = 60 };

/* Less than this is not worth a visit, unless -n asks for it. */
static const double SLIGHTEST_SHARE = 0.001;

static void print_warning(const Totals *totals, const Row *row, Measure measure, const Why *why,
                          FILE *out) {
  const Profile *profile = totals->profile;
  g_autofree char *path = text_printable(path_to_open(profile_file(profile, row->file)->path));
  g_autofree char *share = share_text(totals, row->cost[measure].weight);
  g_autofree char *weight = weight_text(totals, row->cost[measure].weight);
  g_autofree char *whole_name = text_printable(code_name(profile, row->function, NO_ID));
  g_autofree char *name = name_abbreviate(whole_name, WIDEST_NAME);
  g_autofree char *words =
      metric_is_time(profile_shown_metric(profile)) && why_is_known(why) ? why_words(why) : NULL;
  g_autofree char *reason = text_printable(words ?: "");
  fprintf(out, "%s:%u:1: warning: %s %s, %s, %s%sin %s\n", path, row->line, share,
          MEASURE_NAMES[measure], weight, reason, *reason ? ", " : "", name);
}

void print_quickfix(const Profile *profile, const ViewOptions *options, FILE *out) {
  g_autoptr(Totals) totals = totals_new(profile, TOTALS_BY_LINE_TOO);
  Measure measure = line_order(totals, options);
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->lines, measure);
  g_autoptr(GArray) whys = whys_new(totals, line_measure(totals, options));
  guint shown = 0;
  for (guint i = 0; i < ranked->len && shown < shown_rows(options, ranked->len, false); i++) {
    const Row *row = ranked->pdata[i];
    bool is_slight = fabs(share_of(totals, row->cost[measure].weight)) < SLIGHTEST_SHARE;
    if (!row->line || !row->cost[measure].weight || !profile_file(profile, row->file)->is_found ||
        (is_slight && options->rows == DEFAULT_ROWS && shown > 0))
      continue;
    print_warning(totals, row, measure, &g_array_index(whys, Why, line_row_id(totals, row)), out);
    shown++;
  }
  if (shown == 0)
    note_warning("no sampled line of %s is in a source file that is here, so the list is empty; "
                 "--lines shows where the cost is",
                 profile_name(profile));
}
