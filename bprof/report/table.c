#include "report/table.h"

#include "base/intern.h"
#include "base/names.h"
#include "base/text.h"

enum { GAP = 2, NARROWEST_TEXT = 8, NARROWEST_NAME = 24, WIDEST_TEXT = 240, PROSE_WIDTH = 100 };

#define RESET "\033[0m"

typedef struct {
  const char *title;
  ColumnKind kind;
  size_t width;
} Column;

typedef struct {
  char *text;
  guint name_start, name_end; /* the part that is a function's name; else both are 0 */
  const char *rival; /* the name of another cell that would be shortened to the same; or NULL */
} Cell;

typedef struct {
  guint first_cell;
  double heat;
  bool is_rule;
} TableRow;

struct Table {
  Screen screen;
  GArray *columns, *rows, *cells;
};

Table *table_new(const Screen *screen) {
  Table *table = g_new(Table, 1);
  *table =
      (Table){*screen, g_array_new(FALSE, FALSE, sizeof(Column)),
              g_array_new(FALSE, FALSE, sizeof(TableRow)), g_array_new(FALSE, FALSE, sizeof(Cell))};
  return table;
}

void table_free(Table *table) {
  g_array_unref(table->columns);
  g_array_unref(table->rows);
  for (guint i = 0; i < table->cells->len; i++)
    g_free(g_array_index(table->cells, Cell, i).text);
  g_array_unref(table->cells);
  g_free(table);
}

void table_row(Table *table, double heat) {
  g_array_append_vals(table->rows, &(TableRow){table->cells->len, heat, false}, 1);
}

void table_rule(Table *table) {
  g_array_append_vals(table->rows, &(TableRow){.is_rule = true}, 1);
}

static guint cells_in_last_row(const Table *table) {
  return table->cells->len - g_array_index(table->rows, TableRow, table->rows->len - 1).first_cell;
}

static void add_cell(Table *table, const char *title, ColumnKind kind, Cell cell) {
  guint position = cells_in_last_row(table);
  if (position == table->columns->len)
    g_array_append_vals(table->columns, &(Column){title, kind, title ? strlen(title) : 0}, 1);
  Column *column = &g_array_index(table->columns, Column, position);
  size_t width = text_width(cell.text);
  column->width = CLAMP(width, column->width, WIDEST_TEXT);
  g_array_append_val(table->cells, cell);
}

void table_cell(Table *table, const char *title, ColumnKind kind, char *text) {
  add_cell(table, title, kind, (Cell){.text = text_printable(text ? text : "")});
  g_free(text);
}

void table_name_cell(Table *table, const char *title, const char *before, const char *name,
                     const char *after) {
  g_autofree char *start = text_printable(before);
  g_autofree char *middle = text_printable(name);
  g_autofree char *end = text_printable(after);
  add_cell(table, title, COLUMN_TEXT,
           (Cell){g_strconcat(start, middle, end, NULL), strlen(start),
                  strlen(start) + strlen(middle), NULL});
}

void table_limit_column(Table *table, size_t width) {
  Column *column = &g_array_index(table->columns, Column, cells_in_last_row(table) - 1);
  column->width = MIN(column->width, width);
}

static char *name_of(const Cell *cell) {
  return g_strndup(cell->text + cell->name_start, cell->name_end - cell->name_start);
}

static char *shorten_name(const Cell *cell, size_t width) {
  g_autofree char *name = name_of(cell);
  size_t around = text_width(cell->text) - text_width(name);
  size_t room = MAX(width - MIN(width, around), MIN(width, NARROWEST_NAME));
  g_autofree char *abbreviated =
      cell->rival ? name_abbreviate_apart(name, cell->rival, room) : name_abbreviate(name, room);
  g_autofree char *text = g_strdup_printf("%.*s%s%s", (int)cell->name_start, cell->text,
                                          abbreviated, cell->text + cell->name_end);
  return text_shorten(text, width, KEEP_START);
}

/* A whole file name says more than the last letters of its directory. */
static char *shorten_path(const char *path, size_t width) {
  const char *slash = strrchr(path, '/');
  bool is_tight = slash && text_width(path) > width && text_width(slash) + strlen("...") >= width;
  return text_shorten(is_tight ? slash + 1 : path, width, KEEP_END);
}

static char *shorten_cell(const Cell *cell, const Column *column) {
  if (cell->name_end > 0)
    return shorten_name(cell, column->width);
  return column->kind == COLUMN_PATH ? shorten_path(cell->text, column->width)
                                     : text_shorten(cell->text, column->width, KEEP_START);
}

/* Narrows the widest text until all fits, and returns the whole width. */
static size_t fit(Column *columns, guint count, size_t screen_width) {
  size_t whole = GAP * (count - 1);
  for (guint i = 0; i < count; i++)
    whole += columns[i].width;
  for (; screen_width && whole > screen_width; whole--) {
    Column *widest = NULL;
    for (Column *column = columns; column < columns + count; column++)
      if (column->kind != COLUMN_NUMBER && (!widest || column->width > widest->width))
        widest = column;
    if (!widest || widest->width <= NARROWEST_TEXT)
      break;
    widest->width--;
  }
  return whole;
}

/* The width that a column's cells take once they are shortened to it. */
static size_t used_width(const Table *table, const Column *column, guint position) {
  size_t widest = column->title ? MIN(strlen(column->title), column->width) : 0;
  for (guint i = position; i < table->cells->len && widest < column->width;
       i += table->columns->len) {
    g_autofree char *text = shorten_cell(&g_array_index(table->cells, Cell, i), column);
    size_t width = text_width(text);
    widest = MAX(widest, width);
  }
  return widest;
}

static size_t common_length(const char *a, const char *b) {
  size_t length = 0;
  while (a[length] && a[length] == b[length])
    length++;
  return length;
}

static void take_closer_rival(Cell *cell, const char *name, const char *other) {
  if (!g_str_equal(name, other) &&
      (!cell->rival || common_length(name, other) > common_length(name, cell->rival)))
    cell->rival = intern(other);
}

/* Of all the names that would look like a cell's, its rival is the one that is most like it. */
static void find_rivals(const Table *table, const Column *column, guint position) {
  enum { MOST_COMPARED = 64 };
  g_autoptr(GHashTable) groups =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = position; i < table->cells->len; i += table->columns->len) {
    Cell *cell = &g_array_index(table->cells, Cell, i);
    g_autofree char *name = name_of(cell),
                    *shown = *name ? shorten_name(cell, column->width) : NULL;
    if (!shown)
      continue;
    GPtrArray *alike = g_hash_table_lookup(groups, shown);
    if (!alike)
      g_hash_table_insert(groups, g_steal_pointer(&shown), alike = g_ptr_array_new());
    for (guint j = 0; j < MIN(alike->len, MOST_COMPARED); j++) {
      g_autofree char *other = name_of(alike->pdata[j]);
      take_closer_rival(cell, name, other);
      take_closer_rival(alike->pdata[j], other, name);
    }
    g_ptr_array_add(alike, cell);
  }
}

/* Abbreviated names may need less than their column got; the last column takes what they leave. */
static size_t lay_out(const Table *table, Column *columns) {
  guint last = table->columns->len - 1;
  fit(columns, last + 1, table->screen.width);
  for (guint i = 0; i < last; i++) {
    find_rivals(table, &columns[i], i);
    columns[i].width = used_width(table, &columns[i], i);
  }
  size_t others = fit(columns, last + 1, 0) - columns[last].width;
  if (table->screen.width > others + columns[last].width)
    columns[last].width =
        MIN(table->screen.width - others, g_array_index(table->columns, Column, last).width);
  find_rivals(table, &columns[last], last);
  return others + columns[last].width;
}

static const char *heat_colour(double heat) {
  if (heat <= -0.01)
    return "\033[34m";
  if (heat >= 0.2)
    return "\033[1;31m";
  return heat >= 0.05 ? "\033[31m" : heat >= 0.01 ? "\033[33m" : NULL;
}

static void append_cell(GString *line, const Column *column, const Cell *cell, const char *colour) {
  g_autofree char *fitted = shorten_cell(cell, column);
  int padding = (int)column->width - (int)text_width(fitted);
  int before = column->kind == COLUMN_NUMBER ? padding : 0;
  g_string_append_printf(line, "%*s%s%s%s%*s", before, "", colour ? colour : "", fitted,
                         colour ? RESET : "", padding - before + GAP, "");
}

/* With no row, prints the titles. */
static void print_row(const Table *table, const Column *columns, const TableRow *row, FILE *out) {
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint i = 0; i < table->columns->len; i++) {
    Cell cell = row ? g_array_index(table->cells, Cell, row->first_cell + i)
                    : (Cell){.text = (char *)columns[i].title};
    const char *colour = !row                               ? "\033[1m"
                         : columns[i].kind == COLUMN_NUMBER ? heat_colour(row->heat)
                                                            : NULL;
    append_cell(line, &columns[i], &cell, table->screen.has_colour ? colour : NULL);
  }
  fprintf(out, "%s\n", g_strchomp(line->str));
}

void table_print(const Table *table, FILE *out) {
  if (table->columns->len == 0)
    return;
  g_autofree Column *columns =
      g_memdup2(table->columns->data, table->columns->len * sizeof(Column));
  size_t width = lay_out(table, columns);
  g_autofree char *rule = g_strnfill(MIN(width, PROSE_WIDTH), '-');
  if (columns[0].title)
    print_row(table, columns, NULL, out);
  for (guint i = 0; i < table->rows->len; i++) {
    const TableRow *row = &g_array_index(table->rows, TableRow, i);
    if (row->is_rule)
      fprintf(out, "%s\n", rule);
    else
      print_row(table, columns, row, out);
  }
}

void print_prose(const Screen *screen, FILE *out, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *text = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  g_autofree char *printable = text_printable(text);
  g_auto(GStrv) words = g_strsplit(printable, " ", 0);
  size_t used = 0;
  for (char **word = words; *word; word++) {
    size_t width = text_width(*word);
    bool wraps = screen->width && used + 1 + width > MIN(screen->width, PROSE_WIDTH);
    if (word != words)
      fputc(wraps ? '\n' : ' ', out);
    used = wraps || word == words ? width : used + 1 + width;
    fputs(*word, out);
  }
  fputc('\n', out);
}
