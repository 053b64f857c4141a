#include "base/notes.h"

static const NoteListener *current;

void notes_listen(const NoteListener *listener) {
  current = listener;
}

void note(NoteKind kind, const char *format, ...) {
  if (!current)
    return;
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *message = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  current->note(kind, message);
}

void note_progress(const char *activity, double done, double total) {
  if (current)
    current->progress(activity, total > 0 ? done / total : -1);
}
