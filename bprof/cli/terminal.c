#include "cli/terminal.h"

#include "base/errors.h"
#include "base/notes.h"
#include "base/text.h"

#include <sys/ioctl.h>
#include <unistd.h>

/* Work that ends within the delay shows no progress at all. */
enum { PROGRESS_DELAY_US = 500000, PROGRESS_INTERVAL_US = 100000, LONGEST_MESSAGE = 2000 };

#define CLEAR_LINE "\r\033[K"

static bool shows_info, shows_progress, progress_is_on_screen;
static int64_t next_progress_us;

static bool is_smart_terminal(FILE *stream) {
  return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

static void clear_progress(void) {
  if (progress_is_on_screen)
    fputs(CLEAR_LINE, stderr);
  progress_is_on_screen = false;
}

void terminal_end_progress(void) {
  clear_progress();
  shows_progress = false;
}

static void show_progress(const char *activity, double fraction) {
  if (!shows_progress)
    return;
  int64_t now = g_get_monotonic_time();
  if (!next_progress_us)
    next_progress_us = now + PROGRESS_DELAY_US;
  if (now < next_progress_us)
    return;
  next_progress_us = now + PROGRESS_INTERVAL_US;
  g_autofree char *printable = text_printable(activity);
  g_autofree char *percent = fraction < 0 ? NULL : g_strdup_printf(" %.0f%%", 100 * fraction);
  fprintf(stderr, CLEAR_LINE "bprof: %s...%s", printable, percent ? percent : "");
  progress_is_on_screen = true;
}

static void print_message(const char *label, const char *message) {
  clear_progress();
  g_autofree char *printable = text_printable(message);
  g_autofree char *shortened = text_shorten(printable, LONGEST_MESSAGE, KEEP_START);
  fprintf(stderr, "bprof: %s%s\n", label, shortened);
}

static void show_note(NoteKind kind, const char *message) {
  if (kind == NOTE_WARNING || shows_info)
    print_message(kind == NOTE_WARNING ? "warning: " : "", message);
}

void terminal_start(bool is_quiet) {
  static const NoteListener LISTENER = {show_note, show_progress};
  shows_info = !is_quiet;
  shows_progress = !is_quiet && is_smart_terminal(stderr);
  notes_listen(&LISTENER);
}

void print_error(const GError *error) {
  print_message("", error->message);
  if (g_error_matches(error, BPROF_ERROR, STATUS_USAGE))
    fputs("Try 'bprof --help'.\n", stderr);
}

Screen screen_of(FILE *stream) {
  const char *no_colour = g_getenv("NO_COLOR"), *columns = g_getenv("COLUMNS");
  Screen screen = {.has_colour = is_smart_terminal(stream) && !(no_colour && *no_colour)};
  struct winsize size;
  guint64 width;
  if (columns && g_ascii_string_to_unsigned(columns, 10, 1, G_MAXUINT16, &width, NULL))
    screen.width = width;
  else if (ioctl(fileno(stream), TIOCGWINSZ, &size) == 0)
    screen.width = size.ws_col ? size.ws_col : 80;
  return screen;
}
