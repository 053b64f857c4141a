#include "report/annotate.h"

#include "analyze/units.h"
#include "base/errors.h"
#include "base/names.h"
#include "base/notes.h"
#include "base/output.h"
#include "base/parallel.h"
#include "base/text.h"
#include "report/cells.h"

#include <errno.h>
#include <sys/stat.h>

enum { WIDEST_NAME = 60, COPIES_AT_ONCE = 8 };

typedef struct {
  const File *file;
  GSList *rows;
  char *path;
  Output *output;
  uint32_t line_count;
  GError *failure;
} Copy;

/* Copies that are open at the same time. */
typedef struct {
  const Profile *profile;
  ListingColumns columns;
  Copy *copies;
} Batch;

/* Time that belongs in a copy, and has no line there. */
typedef struct {
  double weight;
  const Row *heaviest;
} Unplaced;

static void clear_copy(void *entry) {
  Copy *copy = entry;
  g_slist_free(copy->rows);
  g_free(copy->path);
  g_clear_pointer(&copy->output, output_free);
  g_clear_error(&copy->failure);
}

static int compare_copies(const void *left, const void *right) {
  return strcmp(((const Copy *)left)->file->path, ((const Copy *)right)->file->path);
}

static GArray *plan_copies(const Totals *totals, const SourceTree *tree, bool is_sampled_only) {
  const Profile *profile = totals->profile;
  g_autofree GSList **rows = g_new0(GSList *, profile->files->len);
  for (guint i = 0; i < totals->lines->len; i++) {
    Row *row = &g_array_index(totals->lines, Row, i);
    if (row_is_yours(profile, row) &&
        source_tree_may_annotate(tree, profile_file(profile, row->file)->path) &&
        (!is_sampled_only || !tally_is_empty(&row->cost[MEASURE_INCLUSIVE])))
      rows[row->file] = g_slist_prepend(rows[row->file], row);
  }
  GArray *copies = g_array_new(FALSE, FALSE, sizeof(Copy));
  g_array_set_clear_func(copies, clear_copy);
  for (Id id = 0; id < profile->files->len; id++) {
    const File *file = profile_file(profile, id);
    if (rows[id] || (!is_sampled_only && file->is_yours && file->code_lines &&
                     file->code_lines->len && source_tree_may_annotate(tree, file->path)))
      g_array_append_vals(copies, &(Copy){.file = file, .rows = rows[id]}, 1);
  }
  g_array_sort(copies, compare_copies);
  return copies;
}

/* Two -d directories may each hold a util.c. Such files are mirrored under their whole paths. */
static void name_copies(GArray *copies, const SourceTree *tree, const AnnotateOptions *options) {
  g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) shared = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < copies->len; i++) {
    const char *relative = source_tree_relative(tree, g_array_index(copies, Copy, i).file->path);
    if (!g_hash_table_add(seen, (void *)relative))
      g_hash_table_add(shared, (void *)relative);
  }
  for (guint i = 0; i < copies->len; i++) {
    Copy *copy = &g_array_index(copies, Copy, i);
    const char *source = copy->file->path, *relative = source_tree_relative(tree, source);
    g_autofree char *mirrored = g_build_filename(
        options->directory, g_hash_table_contains(shared, relative) ? source : relative, NULL);
    copy->path = g_strconcat(options->directory ? mirrored : source, options->suffix, NULL);
  }
}

/* The program need not know every source: "-s pp" would turn foo.c into someone's foo.cpp. */
static bool check_target(const Copy *copy, GHashTable *sources, const char *suffix,
                         GError **error) {
  struct stat status;
  if (stat(copy->path, &status) != 0)
    return true;
  g_autofree char *real = realpath(copy->path, NULL);
  if (real && g_hash_table_contains(sources, real))
    return fail(error, "the suffix '%s' would overwrite the source %s; choose another with -s",
                suffix, copy->path);
  if (!S_ISREG(status.st_mode))
    return fail(error, "cannot write %s: it is not a regular file; remove it, or use -s or -o",
                copy->path);
  if (!g_str_equal(suffix, DEFAULT_SUFFIX) && !looks_like_listing(copy->path))
    return fail(error,
                "the suffix '%s' would overwrite %s, which bprof did not write; remove that file, "
                "or choose another suffix with -s",
                suffix, copy->path);
  return true;
}

static bool check_targets(const Profile *profile, const GArray *copies, const char *suffix,
                          GError **error) {
  g_autoptr(GHashTable) sources = g_hash_table_new(g_str_hash, g_str_equal);
  for (Id id = 0; id < profile->files->len; id++)
    g_hash_table_add(sources, (void *)profile_file(profile, id)->path);
  for (guint i = 0; i < copies->len; i++)
    if (!check_target(&g_array_index(copies, Copy, i), sources, suffix, error))
      return false;
  return true;
}

static void find_unplaced(const Copy *copy, Measure measure, Unplaced *unplaced) {
  for (const GSList *link = copy->rows; link; link = link->next) {
    const Row *row = link->data;
    if ((row->line >= 1 && row->line <= copy->line_count) || row->cost[measure].weight == 0)
      continue;
    unplaced->weight += row->cost[measure].weight;
    if (!unplaced->heaviest ||
        tally_compare(&row->cost[measure], &unplaced->heaviest->cost[measure]) < 0)
      unplaced->heaviest = row;
  }
}

static void warn_of_unplaced(const Totals *totals, const Unplaced *unplaced) {
  const Row *row = unplaced->heaviest;
  g_autofree char *weight = weight_text(totals, unplaced->weight);
  g_autofree char *place = place_text(totals->profile, row);
  g_autofree char *whole_name = text_printable(code_name(totals->profile, row->function, NO_ID));
  g_autofree char *name = name_abbreviate(whole_name, WIDEST_NAME);
  const char *cause = row->line                   ? "past the end of the file"
                      : totals->profile->has_base ? "code with no line, or since removed"
                                                  : "code that the compiler gave no line";
  note_warning("%s is on no line of the annotated files, most of it at %s in %s (%s); --lines "
               "lists it",
               weight, place, name, cause);
}

static bool open_copy(Copy *copy, GError **error) {
  g_autofree char *directory = g_path_get_dirname(copy->path);
  if (g_mkdir_with_parents(directory, 0777) != 0)
    return fail(error, "cannot create %s: %s; choose another place with -o", directory,
                g_strerror(errno));
  copy->output = output_open(copy->path, error);
  return copy->output;
}

/* Runs beside others, and changes only its own copy. */
static void fill_copy(guint index, void *data) {
  const Batch *batch = data;
  Copy *copy = &batch->copies[index];
  g_autoptr(SourceText) text = source_text_load(copy->file->path, &copy->failure);
  if (!text)
    return;
  copy->line_count = source_text_line_count(text);
  print_listing(batch->profile, copy->file, text, copy->rows, batch->columns,
                output_stream(copy->output));
  output_close(copy->output, &copy->failure);
}

static bool write_batch(Batch *batch, guint count, Unplaced *unplaced, GError **error) {
  for (guint i = 0; i < count; i++)
    if (!open_copy(&batch->copies[i], error))
      return false;
  run_in_parallel(count, fill_copy, batch);
  for (Copy *copy = batch->copies; copy < batch->copies + count; copy++) {
    if (copy->failure)
      return fail(error, "%s", copy->failure->message);
    find_unplaced(copy, batch->columns.first, unplaced);
  }
  return true;
}

GPtrArray *annotate(const Totals *totals, const SourceTree *tree, const AnnotateOptions *options,
                    GError **error) {
  g_autoptr(GArray) copies = plan_copies(totals, tree, options->is_sampled_only);
  name_copies(copies, tree, options);
  if (!check_targets(totals->profile, copies, options->suffix, error))
    return NULL;
  Unplaced unplaced = {0};
  for (guint i = 0; i < copies->len; i += COPIES_AT_ONCE) {
    note_progress("annotating", i, copies->len);
    Batch batch = {totals->profile, options->columns, &g_array_index(copies, Copy, i)};
    if (!write_batch(&batch, MIN(copies->len - i, COPIES_AT_ONCE), &unplaced, error))
      return NULL;
  }
  g_autoptr(GPtrArray) written = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < copies->len; i++) {
    Copy *copy = &g_array_index(copies, Copy, i);
    if (!output_publish(copy->output, error))
      return NULL;
    g_ptr_array_add(written, g_steal_pointer(&copy->path));
  }
  if (unplaced.heaviest)
    warn_of_unplaced(totals, &unplaced);
  return g_steal_pointer(&written);
}
