#include "report/line_text.h"

#include "source/source_text.h"

struct LineTexts {
  const Profile *profile;
  SourceText **sources; /* by file */
  bool *was_tried;
};

LineTexts *line_texts_new(const Profile *profile) {
  LineTexts *texts = g_new(LineTexts, 1);
  *texts = (LineTexts){profile, g_new0(SourceText *, profile->files->len),
                       g_new0(bool, profile->files->len)};
  return texts;
}

void line_texts_free(LineTexts *texts) {
  for (Id id = 0; id < texts->profile->files->len; id++)
    g_clear_pointer(&texts->sources[id], source_text_free);
  g_free(texts->sources);
  g_free(texts->was_tried);
  g_free(texts);
}

static char *whole_line(LineTexts *texts, const Row *row) {
  if (row->file == NO_ID)
    return NULL;
  const File *file = profile_file(texts->profile, row->file);
  if (file->is_found && !texts->was_tried[row->file])
    texts->sources[row->file] = source_text_load(file->path, NULL);
  texts->was_tried[row->file] = true;
  const SourceText *source = texts->sources[row->file];
  return source ? source_text_line(source, row->line) : NULL;
}

char *line_text(LineTexts *texts, const Row *row) {
  char *text = whole_line(texts, row);
  return text ? g_strstrip(text) : NULL;
}

char *indented_line_text(LineTexts *texts, const Row *row) {
  enum { TAB_WIDTH = 4 };
  g_autofree char *text = whole_line(texts, row);
  if (!text)
    return NULL;
  int indent = 0;
  for (const char *blank = text; *blank == ' ' || *blank == '\t'; blank++)
    indent += *blank == ' ' ? 1 : TAB_WIDTH - indent % TAB_WIDTH;
  return g_strdup_printf("%*s%s", indent, "", g_strstrip(text));
}
