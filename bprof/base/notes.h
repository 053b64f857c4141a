/* How the layers tell the user something without printing. Notes are dropped until the command
 * line sets a listener, which also makes their text safe for a terminal. */
#ifndef BPROF_BASE_NOTES_H
#define BPROF_BASE_NOTES_H

#include <glib.h>

typedef enum { NOTE_INFO, NOTE_WARNING } NoteKind;

typedef struct {
  void (*note)(NoteKind kind, const char *message);
  void (*progress)(const char *activity, double fraction);
} NoteListener;

/* The listener must outlive all notes. */
void notes_listen(const NoteListener *listener);

/* What bprof chose to do; -q drops it. */
#define note_info(...) note(NOTE_INFO, __VA_ARGS__)
/* Why the result may be incomplete or wrong; always shown. */
#define note_warning(...) note(NOTE_WARNING, __VA_ARGS__)
void note(NoteKind kind, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The warnings so far, as interned strings, for outputs that are read away from the terminal. */
const GSList *notes_warnings(void);

/* Costs a clock read, so call it every few thousand items. A `total` of 0 is unknown. */
void note_progress(const char *activity, double done, double total);

#endif
