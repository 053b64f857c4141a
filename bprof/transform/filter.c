#include "transform/filter.h"

#include "model/rewrite.h"

#include <unistd.h>

enum { IN_FOCUS = 1, IGNORED = 2 };

typedef struct {
  const GRegex *focus, *ignore;
  uint8_t *locations; /* the marks of each */
} StackFilter;

static uint8_t marks_of_function(const StackFilter *filter, const char *text) {
  bool in_focus = !filter->focus || g_regex_match(filter->focus, text, 0, NULL);
  bool ignored = filter->ignore && g_regex_match(filter->ignore, text, 0, NULL);
  return (in_focus ? IN_FOCUS : 0) | (ignored ? IGNORED : 0);
}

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

static uint8_t marks_of_file(const StackFilter *filter, const char *path, const char *directory) {
  bool in_focus = filter->focus && matches_file(filter->focus, path, directory);
  bool ignored = filter->ignore && matches_file(filter->ignore, path, directory);
  return (in_focus ? IN_FOCUS : 0) | (ignored ? IGNORED : 0);
}

static void mark_locations(StackFilter *filter, const Profile *profile) {
  g_autofree uint8_t *functions = g_new(uint8_t, profile->functions->len);
  for (Id id = 0; id < profile->functions->len; id++)
    functions[id] = marks_of_function(filter, profile_function(profile, id)->name);
  g_autofree char *directory = getcwd(NULL, 0);
  g_autofree uint8_t *files = g_new(uint8_t, profile->files->len);
  for (Id id = 0; id < profile->files->len; id++)
    files[id] = marks_of_file(filter, profile_file(profile, id)->path, directory ? directory : "");
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    for (uint32_t i = 0; i < location->frame_count; i++) {
      const Frame *frame = &location->frames[i];
      filter->locations[id] |= functions[frame->function];
      filter->locations[id] |= frame->file == NO_ID ? 0 : files[frame->file];
    }
  }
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

void filter_stacks(Profile *profile, const GRegex *focus, const GRegex *ignore) {
  g_autofree uint8_t *locations = g_new0(uint8_t, profile->locations->len);
  StackFilter filter = {focus, ignore, locations};
  mark_locations(&filter, profile);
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
}
