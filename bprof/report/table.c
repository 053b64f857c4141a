#include "report/table.h"

#include "base/text.h"

enum { GAP = 2, NARROWEST_TEXT = 8, WIDEST_TEXT = 240, PROSE_WIDTH = 100 };

#define RESET "\033[0m"

typedef struct {
  const char *title;
  ColumnKind kind;
  size_t width;
} Column;

typedef struct {
  guint first_cell;
  double heat;
  bool is_rule;
} TableRow;

struct Table {
  Screen screen;
  GArray *columns, *rows;
  GPtrArray *cells;
};

Table *table_new(const Screen *screen) {
  Table *table = g_new(Table, 1);
  *table =
      (Table){*screen, g_array_new(FALSE, FALSE, sizeof(Column)),
              g_array_new(FALSE, FALSE, sizeof(TableRow)), g_ptr_array_new_with_free_func(g_free)};
  return table;
}

void table_free(Table *table) {
  g_array_unref(table->columns);
  g_array_unref(table->rows);
  g_ptr_array_unref(table->cells);
  g_free(table);
}

void table_row(Table *table, double heat) {
  g_array_append_vals(table->rows, &(TableRow){table->cells->len, heat, false}, 1);
}

void table_rule(Table *table) {
  g_array_append_vals(table->rows, &(TableRow){.is_rule = true}, 1);
}

void table_cell(Table *table, const char *title, ColumnKind kind, char *text) {
  const TableRow *row = &g_array_index(table->rows, TableRow, table->rows->len - 1);
  guint position = table->cells->len - row->first_cell;
  if (position == table->columns->len)
    g_array_append_vals(table->columns, &(Column){title, kind, title ? strlen(title) : 0}, 1);
  char *printable = text_printable(text ? text : "");
  g_free(text);
  Column *column = &g_array_index(table->columns, Column, position);
  size_t width = text_width(printable);
  column->width = CLAMP(width, column->width, WIDEST_TEXT);
  g_ptr_array_add(table->cells, printable);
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

static const char *heat_colour(double heat) {
  if (heat <= -0.01)
    return "\033[34m";
  if (heat >= 0.2)
    return "\033[1;31m";
  return heat >= 0.05 ? "\033[31m" : heat >= 0.01 ? "\033[33m" : NULL;
}

static void append_cell(GString *line, const Column *column, const char *text, const char *colour) {
  g_autofree char *fitted =
      text_shorten(text, column->width, column->kind == COLUMN_PATH ? KEEP_END : KEEP_START);
  int padding = (int)column->width - (int)text_width(fitted);
  int before = column->kind == COLUMN_NUMBER ? padding : 0;
  g_string_append_printf(line, "%*s%s%s%s%*s", before, "", colour ? colour : "", fitted,
                         colour ? RESET : "", padding - before + GAP, "");
}

/* With no row, prints the titles. */
static void print_row(const Table *table, const Column *columns, const TableRow *row, FILE *out) {
  g_autoptr(GString) line = g_string_new(NULL);
  for (guint i = 0; i < table->columns->len; i++) {
    const char *text = row ? table->cells->pdata[row->first_cell + i] : columns[i].title;
    const char *colour = !row                               ? "\033[1m"
                         : columns[i].kind == COLUMN_NUMBER ? heat_colour(row->heat)
                                                            : NULL;
    append_cell(line, &columns[i], text, table->screen.has_colour ? colour : NULL);
  }
  fprintf(out, "%s\n", g_strchomp(line->str));
}

void table_print(const Table *table, FILE *out) {
  if (table->columns->len == 0)
    return;
  g_autofree Column *columns =
      g_memdup2(table->columns->data, table->columns->len * sizeof(Column));
  size_t width = fit(columns, table->columns->len, table->screen.width);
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
