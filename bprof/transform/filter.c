#include "transform/filter.h"

#include "base/place.h"
#include "model/rewrite.h"

#include <unistd.h>

enum { IN_FOCUS = 1, IGNORED = 2 };

typedef struct {
  uint8_t *locations; /* the marks of each */
} StackFilter;

/* A path without the directories that it shares with the current one. */
static const char *distinct_part(const char *path, const char *directory) {
  const char *rest = path;
  for (size_t i = 0; path[i] && (path[i] == directory[i] || (path[i] == '/' && !directory[i]));
       i++) {
    if (path[i] == '/' && i > 0)
      rest = path + i + 1;
    if (!directory[i])
      break;
  }
  return rest;
}

/* In /home/ann/parser, --ignore=parse must not drop every stack. A pattern with a '/' means paths.
 */
static bool matches_file(const GRegex *pattern, const char *path, const char *directory) {
  return g_regex_match(pattern, distinct_part(path, directory), 0, NULL) ||
         (strchr(g_regex_get_pattern(pattern), '/') && g_regex_match(pattern, path, 0, NULL));
}

static bool has_place(const FrameQuery *query, const Profile *profile, const Frame *frame) {
  for (guint i = 0; query->places && frame->file != NO_ID && i < query->places->len; i++) {
    const Place *place = &g_array_index(query->places, Place, i);
    if (place->line == frame->line && place_is_in(place, profile_file(profile, frame->file)->path))
      return true;
  }
  return false;
}

static bool is_of_program(const Profile *profile, const Location *location) {
  return location->module == NO_ID || profile_module(profile, location->module)->is_program;
}

/* By file, whether the pattern matches its path. */
static bool *match_files(const Profile *profile, const GRegex *pattern) {
  g_autofree char *directory = getcwd(NULL, 0);
  bool *matches = g_new(bool, profile->files->len);
  for (Id id = 0; id < profile->files->len; id++)
    matches[id] = matches_file(pattern, profile_file(profile, id)->path, directory ?: "");
  return matches;
}

/* Every stack passes through its program, so in one called "parser", --ignore=parse must not drop
 * them all. A program's name counts only where the pattern means nothing else. */
static void mark_locations(StackFilter *filter, const Profile *profile, const FrameQuery *query,
                           uint8_t mark) {
  g_autofree bool *files = match_files(profile, query->pattern);
  g_autofree bool *functions = g_new(bool, profile->functions->len),
                  *modules = g_new(bool, profile->functions->len);
  for (Id id = 0; id < profile->functions->len; id++) {
    const Function *function = profile_function(profile, id);
    functions[id] = g_regex_match(query->pattern, function->name, 0, NULL);
    modules[id] =
        function->module_name && g_regex_match(query->pattern, function->module_name, 0, NULL);
  }
  bool has_match = false;
  for (int takes_programs = false; !has_match && takes_programs <= true; takes_programs++)
    for (Id id = 0; id < profile->locations->len; id++) {
      const Location *location = profile_location(profile, id);
      for (const Frame *frame = location->frames; frame < location->frames + location->frame_count;
           frame++)
        if (functions[frame->function] || (frame->file != NO_ID && files[frame->file]) ||
            has_place(query, profile, frame) ||
            (modules[frame->function] && (takes_programs || !is_of_program(profile, location)))) {
          filter->locations[id] |= mark;
          has_match = true;
        }
    }
}

bool mark_wrappers(Profile *profile, const GRegex *pattern) {
  g_autofree bool *files = match_files(profile, pattern);
  bool has_match = false;
  for (Id id = 0; id < profile->functions->len; id++) {
    Function *function = profile_function(profile, id);
    function->is_wrapper = g_regex_match(pattern, function->name, 0, NULL) ||
                           (function->file != NO_ID && files[function->file]);
    has_match |= function->is_wrapper;
  }
  return has_match;
}

static bool passes(const StackFilter *filter, const Id *locations, uint32_t count) {
  uint8_t marks = 0;
  for (uint32_t i = 0; i < count; i++)
    marks |= filter->locations[locations[i]];
  return marks == IN_FOCUS;
}

static bool keep_stack(Trace *trace, G_GNUC_UNUSED Value *values, void *filter) {
  return passes(filter, trace->locations, trace->depth);
}

void filter_stacks(Profile *profile, const FrameQuery *focus, const FrameQuery *ignore) {
  g_autofree uint8_t *locations = g_new0(uint8_t, profile->locations->len);
  StackFilter filter = {locations};
  if (focus->pattern)
    mark_locations(&filter, profile, focus, IN_FOCUS);
  for (Id id = 0; !focus->pattern && id < profile->locations->len; id++)
    locations[id] = IN_FOCUS;
  if (ignore->pattern)
    mark_locations(&filter, profile, ignore, IGNORED);
  profile_rewrite_traces(profile, keep_stack, &filter);
  for (guint i = profile->arcs->len; i-- > 0;) {
    const Arc *arc = &g_array_index(profile->arcs, Arc, i);
    if (!passes(&filter, (Id[]){arc->callee, arc->caller}, arc->caller == NO_ID ? 1 : 2))
      g_array_remove_index_fast(profile->arcs, i);
  }
}

/* A part of an id is no match, or --thread=1 would keep a chance third of all threads. */
static bool matches_id(const GRegex *pattern, uint32_t tid) {
  g_autofree char *digits = g_strdup_printf("%u", tid);
  g_autoptr(GMatchInfo) match = NULL;
  int end;
  return tid && g_regex_match_all(pattern, digits, G_REGEX_MATCH_ANCHORED, &match) &&
         g_match_info_fetch_pos(match, 0, NULL, &end) && digits[end] == '\0';
}

static bool matches_name(const GRegex *pattern, const char *name) {
  return name && g_regex_match(pattern, name, 0, NULL);
}

static bool keep_thread(Trace *trace, G_GNUC_UNUSED Value *values, void *kept) {
  return trace->thread != NO_ID && ((const bool *)kept)[trace->thread];
}

void filter_threads(Profile *profile, const GRegex *pattern) {
  g_autofree bool *kept = g_new(bool, profile->threads->len);
  for (Id id = 0; id < profile->threads->len; id++) {
    const Thread *thread = profile_thread(profile, id);
    kept[id] = matches_name(pattern, thread->name) || matches_name(pattern, thread_label(thread)) ||
               matches_id(pattern, thread->tid);
  }
  profile_rewrite_traces(profile, keep_thread, kept);
  g_array_set_size(profile->arcs, 0); /* they are of all threads together */
}
