#include "model/rewrite.h"

#include "model/tables.h"

void file_absorb(File *into, const File *from) {
  into->is_found |= from->is_found;
  into->is_yours |= from->is_yours;
  into->built_ns = MAX(into->built_ns, from->built_ns);
  if (!into->md5)
    into->md5 = from->md5;
  if (!into->fingerprint)
    into->fingerprint = from->fingerprint;
  if (!from->code_lines)
    return;
  if (!into->code_lines)
    into->code_lines = g_array_new(FALSE, FALSE, sizeof(uint32_t));
  g_array_append_vals(into->code_lines, from->code_lines->data, from->code_lines->len);
}

/* Empties a table and its index, and returns the entries, for the caller to add again. */
static void **take_entries(GPtrArray *table, GHashTable *index, gsize *count) {
  g_hash_table_remove_all(index);
  return g_ptr_array_steal(table, count);
}

/* `new_ids` maps the old value of one field of Frame to the new. */
static void renumber_frames(Profile *profile, size_t field, const Id *new_ids) {
  g_hash_table_remove_all(profile->index->locations);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    for (uint32_t i = 0; i < location->frame_count; i++) {
      Id *reference = &G_STRUCT_MEMBER(Id, &location->frames[i], field);
      if (*reference != NO_ID)
        *reference = new_ids[*reference];
    }
  }
}

void profile_rewrite_functions(Profile *profile, void (*edit)(Function *, void *), void *data) {
  gsize count;
  g_autofree void **old = take_entries(profile->functions, profile->index->functions, &count);
  g_autofree Id *new_ids = g_new(Id, count);
  for (gsize id = 0; id < count; id++) {
    g_autofree Function *function = old[id];
    edit(function, data);
    new_ids[id] = profile_add_function(profile, function);
  }
  renumber_frames(profile, offsetof(Frame, function), new_ids);
}

static void renumber_function_file(Function *function, void *new_ids) {
  if (function->file != NO_ID)
    function->file = ((const Id *)new_ids)[function->file];
}

void profile_rewrite_files(Profile *profile, void (*edit)(File *, void *), void *data) {
  gsize count;
  g_autofree void **old = take_entries(profile->files, profile->index->files, &count);
  g_autofree Id *new_ids = g_new(Id, count);
  for (gsize id = 0; id < count; id++) {
    g_autofree File *file = old[id];
    edit(file, data);
    new_ids[id] = profile_add_file(profile, file->path);
    if (new_ids[id] != NO_ID)
      file_absorb(profile_file(profile, new_ids[id]), file);
    g_clear_pointer(&file->code_lines, g_array_unref);
  }
  renumber_frames(profile, offsetof(Frame, file), new_ids);
  profile_rewrite_functions(profile, renumber_function_file, new_ids);
}

void profile_rewrite_traces(Profile *profile, TraceEdit *edit, void *data) {
  guint metric_count = profile->metrics->len;
  g_autofree Metric *old_metrics = g_new(Metric, metric_count);
  for (Id metric = 0; metric < metric_count; metric++) {
    old_metrics[metric] = *profile_metric(profile, metric);
    profile_metric(profile, metric)->values = g_array_new(FALSE, TRUE, sizeof(Value));
  }
  gsize count;
  g_autofree void **old = take_entries(profile->traces, profile->index->traces, &count);
  g_autofree Value *values = g_new(Value, metric_count);
  for (gsize id = 0; id < count; id++) {
    g_autofree Trace *trace = old[id];
    for (Id metric = 0; metric < metric_count; metric++)
      values[metric] = metric_value(&old_metrics[metric], id);
    if (!edit(trace, values, data))
      continue;
    Id new_id = profile_add_trace(profile, trace);
    for (Id metric = 0; metric < metric_count; metric++)
      profile_add_value(profile, new_id, metric, values[metric]);
  }
  for (Id metric = 0; metric < metric_count; metric++)
    g_array_unref(old_metrics[metric].values);
}

static Id unnamed_function(Profile *profile, Id module) {
  const char *name = module == NO_ID ? NULL : module_name(profile_module(profile, module));
  g_autofree char *label =
      name && *name == '[' ? g_strdup(name) : g_strdup_printf("[%s]", name ? name : "unknown");
  return profile_add_function(
      profile, &(Function){.name = label, .module_name = name, .file = NO_ID, .is_unnamed = true});
}

void profile_name_unknown_code(Profile *profile) {
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    if (location->frame_count > 0)
      continue;
    Frame frame = {.function = unnamed_function(profile, location->module), .file = NO_ID};
    profile_set_frames(profile, id, &frame, 1);
  }
}
