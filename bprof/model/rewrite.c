#include "model/rewrite.h"

#include "model/routine.h"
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

static void renumber_field(Frame *frames, guint count, size_t field, const Id *new_ids) {
  for (guint i = 0; i < count; i++) {
    Id *reference = &G_STRUCT_MEMBER(Id, &frames[i], field);
    if (*reference != NO_ID)
      *reference = new_ids[*reference];
  }
}

/* `new_ids` maps the old value of one field of Frame to the new. */
static void renumber_frames(Profile *profile, size_t field, const Id *new_ids) {
  g_hash_table_remove_all(profile->index->locations);
  for (Id id = 0; id < profile->locations->len; id++) {
    const Location *location = profile_location(profile, id);
    renumber_field(location->frames, location->frame_count, field, new_ids);
  }
  for (Id id = 0; id < profile->routines->len; id++) {
    GArray *frames = profile_routine(profile, id)->frames;
    renumber_field(&g_array_index(frames, Frame, 0), frames->len, field, new_ids);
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
  /* Unless some have become equal, each has its old id again. */
  if (profile->functions->len < count)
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
  if (profile->files->len == count)
    return;
  renumber_frames(profile, offsetof(Frame, file), new_ids);
  profile_rewrite_functions(profile, renumber_function_file, new_ids);
}

static double ratio(double after, double before) {
  return before ? after / before : 0;
}

/* Events follow their trace, and are scaled as its value was, so that they still add up to it. */
static void renumber_events(Metric *metric, const Metric *old, const Id *new_ids,
                            const Value *edited) {
  guint kept = 0;
  for (guint i = 0; i < metric->events->len; i++) {
    Event event = g_array_index(metric->events, Event, i);
    Value before = metric_value(old, event.trace), after = edited[event.trace];
    event.trace = new_ids[event.trace];
    event.value.weight *= ratio(after.weight, before.weight);
    event.value.samples *= ratio(after.samples, before.samples);
    if (event.trace != NO_ID && (event.value.weight || event.value.samples))
      g_array_index(metric->events, Event, kept++) = event;
  }
  g_array_set_size(metric->events, kept);
}

void profile_rewrite_traces(Profile *profile, TraceEdit *edit, void *data) {
  guint metric_count = profile->metrics->len;
  gsize count;
  g_autofree void **old = take_entries(profile->traces, profile->index->traces, &count);
  g_autofree Metric *old_metrics = g_new(Metric, metric_count);
  g_autofree Value **edited = g_new0(Value *, metric_count); /* by old id, where events need it */
  for (Id id = 0; id < metric_count; id++) {
    Metric *metric = profile_metric(profile, id);
    old_metrics[id] = *metric;
    metric->values = g_array_new(FALSE, TRUE, sizeof(Value));
    edited[id] = metric->events->len > 0 ? g_new0(Value, count) : NULL;
  }
  g_autofree Id *new_ids = g_new(Id, count);
  g_autofree Value *values = g_new(Value, metric_count);
  for (gsize id = 0; id < count; id++) {
    g_autofree Trace *trace = old[id];
    for (Id metric = 0; metric < metric_count; metric++)
      values[metric] = metric_value(&old_metrics[metric], id);
    new_ids[id] = edit(trace, values, data) ? profile_add_trace(profile, trace) : NO_ID;
    for (Id metric = 0; new_ids[id] == NO_ID && !trace->is_base && metric < metric_count; metric++)
      profile_metric(profile, metric)->left_out += values[metric].weight;
    for (Id metric = 0; new_ids[id] != NO_ID && metric < metric_count; metric++) {
      metric_add_to_sum(profile_metric(profile, metric), new_ids[id], values[metric]);
      if (edited[metric])
        edited[metric][id] = values[metric];
    }
  }
  for (Id id = 0; id < metric_count; id++) {
    if (edited[id])
      renumber_events(profile_metric(profile, id), &old_metrics[id], new_ids, edited[id]);
    g_free(edited[id]);
    g_array_unref(old_metrics[id].values);
  }
}

static int earlier_process_first(const void *left, const void *right) {
  const Process *a = *(Process *const *)left, *b = *(Process *const *)right;
  return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

void profile_sort_processes(Profile *profile) {
  GPtrArray *processes = profile->processes;
  g_autofree void **old = g_memdup2(processes->pdata, processes->len * sizeof *old);
  g_ptr_array_sort(processes, earlier_process_first);
  g_autoptr(GHashTable) new_ids = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < processes->len; id++)
    g_hash_table_insert(new_ids, processes->pdata[id], GUINT_TO_POINTER(id));
  /* No two threads become equal, so each gets its old id again. */
  gsize count;
  g_autofree void **threads = take_entries(profile->threads, profile->index->threads, &count);
  for (gsize id = 0; id < count; id++) {
    g_autofree Thread *thread = threads[id];
    if (thread->process != NO_ID)
      thread->process = GPOINTER_TO_UINT(g_hash_table_lookup(new_ids, old[thread->process]));
    profile_add_thread(profile, thread);
  }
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
  for (Id id = 0; id < profile->routines->len; id++) {
    const Routine *routine = profile_routine(profile, id);
    for (guint i = 0; i < routine->frames->len; i++)
      if (g_array_index(routine->frames, Frame, i).function == NO_ID)
        g_array_index(routine->frames, Frame, i).function =
            unnamed_function(profile, routine->module);
  }
}
