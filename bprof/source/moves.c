#include "source/moves.h"

#include "base/modification_time.h"
#include "base/notes.h"
#include "source/align.h"
#include "source/source_text.h"

#include <sys/stat.h>

/* A comment is the tag, the hashes in base64, a space and the path. pprof hides it for its '#'. */
#define FINGERPRINT_TAG "#bprof-lines-1 "

enum { LINE_START_SIZE = 8 };

/* FNV-1a. Blanks are left out, so that a line stays itself when it is indented anew. */
static uint32_t hash_line(const SourceText *text, uint32_t line) {
  size_t size;
  const char *bytes = source_text_bytes(text, line, &size);
  uint32_t hash = 2166136261U, start_hash = 0;
  for (size_t i = 0, taken = 0; i < size; i++) {
    if (g_ascii_isspace(bytes[i]))
      continue;
    hash = (hash ^ (uint8_t)bytes[i]) * 16777619U;
    if (++taken <= LINE_START_SIZE)
      start_hash = hash;
  }
  return (hash & ~LINE_START_BITS) | (start_hash & LINE_START_BITS);
}

/* NULL if the file cannot be read. */
static GArray *hash_lines(const char *path) {
  g_autoptr(SourceText) text = source_text_load(path, NULL);
  if (!text)
    return NULL;
  GArray *hashes = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  for (uint32_t line = 1; line <= source_text_line_count(text); line++)
    g_array_append_vals(hashes, &(uint32_t){hash_line(text, line)}, 1);
  return hashes;
}

/* NULL if the file cannot be read. */
static char *fingerprint_of(const char *path) {
  g_autoptr(GArray) hashes = hash_lines(path);
  return hashes ? g_base64_encode((guchar *)hashes->data, hashes->len * sizeof(uint32_t)) : NULL;
}

/* Another tool's profile may come with no binary. Its sources are then as old as its run, or as its
 * file. */
static int64_t latest_edit_allowed(const Profile *profile, const File *file) {
  struct stat status;
  if (file->built_ns || profile->start_ns)
    return file->built_ns ?: profile->start_ns;
  return stat(profile_name(profile), &status) == 0 ? modification_ns(&status) : 0;
}

static bool is_as_built(const Profile *profile, const File *file) {
  struct stat status;
  return stat(file->path, &status) == 0 &&
         modification_ns(&status) <= latest_edit_allowed(profile, file);
}

static bool *find_sampled_files(const Profile *profile) {
  bool *is_sampled = g_new0(bool, profile->files->len);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    for (uint32_t i = 0; i < location->frame_count; i++)
      if (location->frames[i].file != NO_ID)
        is_sampled[location->frames[i].file] = true;
  }
  return is_sampled;
}

void fingerprints_save(Profile *profile) {
  g_autofree bool *is_sampled = find_sampled_files(profile);
  for (Id id = 0; id < profile->files->len; id++) {
    const File *file = profile_file(profile, id);
    if (!is_sampled[id] || !file->is_yours || !is_as_built(profile, file))
      continue;
    g_autofree char *code = fingerprint_of(file->path);
    if (!code)
      continue;
    g_autofree char *comment = g_strconcat(FINGERPRINT_TAG, code, " ", file->path, NULL);
    profile_add_comment(profile, comment);
  }
}

void fingerprints_load(Profile *base) {
  for (guint i = 0; i < base->comments->len; i++) {
    const char *comment = base->comments->pdata[i];
    if (!g_str_has_prefix(comment, FINGERPRINT_TAG))
      continue;
    g_auto(GStrv) parts = g_strsplit(comment + strlen(FINGERPRINT_TAG), " ", 2);
    Id file = parts[0] ? profile_add_file(base, parts[1]) : NO_ID;
    if (file != NO_ID)
      profile_file(base, file)->fingerprint = intern(parts[0]);
  }
}

/* Today's line for each old one, from index 0 for line 1; NULL if that cannot be known. */
static GArray *line_map(const File *file) {
  g_autoptr(GArray) now = file->fingerprint && file->is_found ? hash_lines(file->path) : NULL;
  if (!now)
    return NULL;
  gsize size;
  g_autofree guchar *old = g_base64_decode(file->fingerprint, &size);
  return align_lines((Lines){(const uint32_t *)old, size / sizeof(uint32_t)},
                     (Lines){(const uint32_t *)now->data, now->len});
}

/* By base function: how far its first line has moved. */
static int64_t *function_shifts(const Profile *base, const Profile *current) {
  int64_t *shifts = g_new0(int64_t, base->functions->len);
  for (Id id = 0; id < base->functions->len; id++) {
    const Function *old = profile_function(base, id);
    if (old->file == NO_ID || !old->line)
      continue;
    Function key = *old;
    key.file = profile_find_file(current, profile_file(base, old->file)->path);
    Id now = key.file == NO_ID ? NO_ID : profile_find_function(current, &key);
    if (now != NO_ID && profile_function(current, now)->line)
      shifts[id] = (int64_t)profile_function(current, now)->line - old->line;
  }
  return shifts;
}

static uint32_t moved_line(const Profile *base, const Frame *frame, const GArray *map,
                           const int64_t *shifts) {
  if (map)
    return frame->line <= map->len ? g_array_index(map, uint32_t, frame->line - 1) : 0;
  if (profile_function(base, frame->function)->file != frame->file)
    return frame->line;
  return CLAMP(frame->line + shifts[frame->function], 0, UINT32_MAX);
}

static bool is_as_recorded(const Profile *base, const File *file) {
  File as_recorded = {.path = file->path,
                      .built_ns = file->built_ns ? file->built_ns : base->start_ns};
  return is_as_built(base, &as_recorded);
}

void fingerprint_before_moving(const Profile *base, File *file) {
  if (!file->fingerprint && file->is_found && is_as_recorded(base, file)) {
    g_autofree char *code = fingerprint_of(file->path);
    file->fingerprint = intern(code);
  }
  /* The other tree's times say nothing of this text, so each of them must count as later. */
  file->built_ns = 1;
}

void follow_moved_lines(Profile *base, const Profile *current) {
  g_autofree bool *is_sampled = find_sampled_files(base);
  g_autofree int64_t *shifts = function_shifts(base, current);
  g_autofree GArray **maps = g_new0(GArray *, base->files->len);
  const char *doubtful = NULL;
  for (Id id = 0; id < base->files->len; id++) {
    const File *file = profile_file(base, id);
    maps[id] = line_map(file);
    if (!maps[id] && is_sampled[id] && file->is_yours && !is_as_recorded(base, file))
      doubtful = file->path;
  }
  for (Id id = 0; id < base->locations->len; id++) {
    const Location *location = profile_location(base, id);
    g_autofree Frame *frames = g_memdup2(location->frames, location->frame_count * sizeof(Frame));
    for (Frame *frame = frames; frame < frames + location->frame_count; frame++)
      if (frame->file != NO_ID && frame->line)
        frame->line = moved_line(base, frame, maps[frame->file], shifts);
    profile_set_frames(base, id, frames, location->frame_count);
  }
  for (Id id = 0; id < base->files->len; id++)
    g_clear_pointer(&maps[id], g_array_unref);
  if (doubtful)
    note_warning(
        "%s may have changed since the base %s was recorded, so lines are matched by their place "
        "in each function, which is wrong where a function was edited; trust --flat, or "
        "save the base with --export=pprof before you edit",
        doubtful, profile_name(base));
}
