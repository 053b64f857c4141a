#include "base/notes.h"

#include "base/intern.h"

static const NoteListener *current;
static GSList *warnings, **warnings_end = &warnings;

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
  if (kind == NOTE_WARNING) {
    *warnings_end = g_slist_prepend(NULL, (void *)intern(message));
    warnings_end = &(*warnings_end)->next;
  }
  current->note(kind, message);
}

const GSList *notes_warnings(void) {
  return warnings;
}

void note_progress(const char *activity, double done, double total) {
  if (current)
    current->progress(activity, total > 0 ? done / total : -1);
}
