/* What the JSON views share. Each function that makes a value returns a new reference. */
#ifndef BPROF_REPORT_JSON_H
#define BPROF_REPORT_JSON_H

#include "analyze/uncertainty.h"
#include "analyze/waiting.h"
#include "analyze/why.h"

#include <jansson.h>
#include <stdio.h>

/* An integer where the number is whole, and null where it is not finite. */
json_t *json_number_of(double number);

/* A string from any bytes, or null from NULL. */
json_t *json_text_of(const char *text);

void json_set_number(json_t *object, const char *key, double number);
void json_set_text(json_t *object, const char *key, const char *text);

/* An object with the row's "function", "file" and "line". */
json_t *json_named_row(const Profile *profile, const Row *row);

/* Adds "runnable", "blocked" and "system_call". */
void json_set_waiting(json_t *object, const Split *split);

/* Adds "why", "library_function" and "vector_bits". */
void json_set_why(json_t *object, const Why *why);

/* The keys that every view starts with. */
json_t *json_heading(const Totals *totals);

/* Prints `heading` and takes it over. With a `make_row`, "rows" is its last key. Rows are made and
 * printed one by one, as all of them at once could take gigabytes. */
void json_print(json_t *heading, guint row_count, json_t *(*make_row)(guint row, void *data),
                void *data, FILE *out);

#endif
