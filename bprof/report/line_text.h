/* The source text of line rows, with each file read once. */
#ifndef BPROF_REPORT_LINE_TEXT_H
#define BPROF_REPORT_LINE_TEXT_H

#include "analyze/totals.h"

typedef struct LineTexts LineTexts;

LineTexts *line_texts_new(const Profile *profile);
void line_texts_free(LineTexts *texts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineTexts, line_texts_free)

/* Without the blanks around it; NULL where there is none. The caller frees it. */
char *line_text(LineTexts *texts, const Row *row);

/* The same, with its indentation in spaces. */
char *indented_line_text(LineTexts *texts, const Row *row);

#endif
