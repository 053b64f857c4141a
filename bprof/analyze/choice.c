#include "analyze/choice.h"

#include "base/errors.h"
#include "base/place.h"
#include "model/routine.h"

typedef void FrameVisit(const Profile *profile, const Frame *frame, void *data);

/* Every frame of the sampled functions, be its instruction sampled or not. */
static void visit_frames(const Profile *profile, FrameVisit *visit, void *data) {
  for (Id id = 0; id < profile->locations->len; id++)
    for (uint32_t i = 0; i < profile_location(profile, id)->frame_count; i++)
      visit(profile, &profile_location(profile, id)->frames[i], data);
  for (Id id = 0; id < profile->routines->len; id++) {
    const GArray *frames = profile_routine(profile, id)->frames;
    for (guint i = 0; i < frames->len; i++)
      visit(profile, &g_array_index(frames, Frame, i), data);
  }
}

/* A line above the function's first is that of a macro, or of code that the compiler shared. */
static void widen_range(const Profile *profile, const Frame *frame, void *ranges) {
  const Function *function = profile_function(profile, frame->function);
  LineRange *range = (LineRange *)ranges + frame->function;
  if (!frame->line || frame->file != function->file || frame->line < function->line)
    return;
  range->first = function->line ?: range->first ? MIN(range->first, frame->line) : frame->line;
  range->last = MAX(range->last, frame->line);
}

LineRange *line_ranges_of_functions(const Profile *profile) {
  LineRange *ranges = g_new0(LineRange, profile->functions->len);
  visit_frames(profile, widen_range, ranges);
  return ranges;
}

/* How well each function fits what was asked for. Only the best are chosen. */
typedef enum { FIT_NOT, FIT_LOOSELY, FIT_EXACTLY } Match;

typedef struct {
  Place place;
  Match *matches;
} PlaceSearch;

static void match_frame(const Profile *profile, const Frame *frame, void *data) {
  PlaceSearch *search = data;
  if (frame->line == search->place.line && frame->file != NO_ID &&
      place_is_in(&search->place, profile_file(profile, frame->file)->path))
    search->matches[frame->function] = FIT_EXACTLY;
}

static void match_place(const Profile *profile, Place place, Match *matches) {
  g_autofree LineRange *ranges = line_ranges_of_functions(profile);
  for (Id id = 0; id < profile->functions->len; id++)
    if (place.line >= ranges[id].first && place.line <= ranges[id].last &&
        place_is_in(&place, profile_file(profile, profile_function(profile, id)->file)->path))
      matches[id] = FIT_LOOSELY;
  visit_frames(profile, match_frame, &(PlaceSearch){place, matches});
}

/* A name such as "operator[]" or "f(int*)" is no pattern, or not the one that it looks like. */
static void match_name(const Profile *profile, const char *what, Match *matches) {
  g_autoptr(GRegex) pattern = g_regex_new(what, G_REGEX_RAW, 0, NULL);
  for (Id id = 0; id < profile->functions->len; id++) {
    const char *name = profile_function(profile, id)->name;
    if (g_str_has_prefix(name, what) && (!name[strlen(what)] || name[strlen(what)] == '('))
      matches[id] = FIT_EXACTLY;
    else if (strstr(name, what) || (pattern && g_regex_match(pattern, name, 0, NULL)))
      matches[id] = FIT_LOOSELY;
  }
}

bool share_their_source(const Profile *profile, Id first, Id second) {
  const Function *a = profile_function(profile, first), *b = profile_function(profile, second);
  return a->file != NO_ID && a->line && a->file == b->file && a->line == b->line;
}

/* A template's line has its cost in all the instances. */
static void match_row(const Profile *profile, const Row *row, Match *matches) {
  for (Id id = 0; id < profile->functions->len; id++)
    if (id == row->function || share_their_source(profile, id, row->function))
      matches[id] = FIT_EXACTLY;
}

static GArray *keep_best(const Totals *totals, const Match *matches, Measure measure) {
  g_autoptr(GPtrArray) ranked = totals_rank(totals, totals->functions, measure);
  GArray *chosen = g_array_new(FALSE, FALSE, sizeof(Id));
  for (Match match = FIT_EXACTLY; match > FIT_NOT && chosen->len == 0; match--)
    for (guint i = 0; i < ranked->len; i++) {
      Id function = ((const Row *)ranked->pdata[i])->function;
      if (matches[function] == match)
        g_array_append_val(chosen, function);
    }
  return chosen;
}

GArray *choose_functions(const Totals *totals, const char *what, Measure measure, GError **error) {
  const Profile *profile = totals->profile;
  g_autofree Match *matches = g_new0(Match, profile->functions->len);
  g_autoptr(GPtrArray) lines = what ? NULL : totals_rank(totals, totals->lines, measure);
  Place place;
  bool is_place = what && place_parse(what, &place);
  if (is_place)
    match_place(profile, place, matches);
  else if (what)
    match_name(profile, what, matches);
  else if (lines->len > 0)
    match_row(profile, lines->pdata[0], matches);
  g_autoptr(GArray) chosen = keep_best(totals, matches, measure);
  if (chosen->len > 0)
    return g_steal_pointer(&chosen);
  if (what)
    fail(error, "no function with samples in %s %s '%s'; %s", profile_name(profile),
         is_place ? "has the line" : "matches", what,
         is_place ? "--lines lists the sampled lines" : "--flat lists those that have some");
  else
    fail(error, "%s has no samples, and so no function to show; record a longer run",
         profile_name(profile));
  return NULL;
}
