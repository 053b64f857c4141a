/* Aligned text that fits a terminal. All that passes through here is made printable. */
#ifndef BPROF_REPORT_TABLE_H
#define BPROF_REPORT_TABLE_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

typedef struct {
  unsigned width; /* 0 for a file or pipe */
  bool has_colour;
} Screen;

typedef enum {
  COLUMN_NUMBER, /* right-aligned, coloured by heat, and never shortened */
  COLUMN_TEXT,   /* loses its end when too wide */
  COLUMN_PATH,   /* loses its start */
} ColumnKind;

typedef struct Table Table;

Table *table_new(const Screen *screen);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Starts a row. `heat` is its share of the whole, negative for a gain. */
void table_row(Table *table, double heat);

/* Adds the row's next cell, and frees `text`, which may be NULL. The first row's titles and kinds
 * define the columns, so every row gives the same ones. Titles of NULL give no heading. */
void table_cell(Table *table, const char *title, ColumnKind kind, char *text);

/* A text cell with a function's name, which is abbreviated to leave room for the text around it. */
void table_name_cell(Table *table, const char *title, const char *before, const char *name,
                     const char *after);

/* Keeps the latest cell's column within `width`, even in a file or pipe. */
void table_limit_column(Table *table, size_t width);

/* A row of dashes. */
void table_rule(Table *table);

void table_print(const Table *table, FILE *out);

/* A sentence or two, wrapped to the screen. */
void print_prose(const Screen *screen, FILE *out, const char *format, ...) G_GNUC_PRINTF(3, 4);

#endif
