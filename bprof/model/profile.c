#include "model/profile.h"

#include "model/events.h"
#include "model/tables.h"

#define COPY(entry) g_memdup2(entry, sizeof *(entry))

static void free_file(void *entry) {
  File *file = entry;
  g_clear_pointer(&file->code_lines, g_array_unref);
  g_free(file);
}

static void free_location(void *entry) {
  g_free(((Location *)entry)->frames);
  g_free(entry);
}

static void free_label_set(void *entry) {
  g_free(((LabelSet *)entry)->labels);
  g_free(entry);
}

Profile *profile_new(void) {
  Profile profile = {
      .modules = g_ptr_array_new_with_free_func(g_free),
      .files = g_ptr_array_new_with_free_func(free_file),
      .functions = g_ptr_array_new_with_free_func(g_free),
      .locations = g_ptr_array_new_with_free_func(free_location),
      .label_sets = g_ptr_array_new_with_free_func(free_label_set),
      .traces = g_ptr_array_new_with_free_func(g_free),
      .processes = g_ptr_array_new_with_free_func(g_free),
      .threads = g_ptr_array_new_with_free_func(g_free),
      .metrics = g_ptr_array_new_with_free_func((GDestroyNotify)metric_free),
      .routines = g_ptr_array_new(),
      .arcs = g_array_new(FALSE, FALSE, sizeof(Arc)),
      .comments = g_ptr_array_new(),
      .inputs = g_ptr_array_new(),
      .has_stacks = true,
      .base_factor = 1,
      .index = profile_index_new(),
  };
  return COPY(&profile);
}

void profile_free(Profile *profile) {
  profile_index_free(profile->index);
  GPtrArray *tables[] = {profile->modules,   profile->files,      profile->functions,
                         profile->locations, profile->label_sets, profile->traces,
                         profile->processes, profile->threads,    profile->metrics,
                         profile->comments,  profile->inputs,     profile->routines};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    g_ptr_array_unref(tables[i]);
  g_array_unref(profile->arcs);
  g_free(profile);
}

Id profile_add_module(Profile *profile, const Module *module) {
  const char *key = module_key(module);
  Id id = index_find(profile->index->modules, key);
  if (id != NO_ID) {
    Module *known = profile_module(profile, id);
    known->is_program |= module->is_program;
    known->is_required |= module->is_required;
    known->has_bare_addresses |= module->has_bare_addresses;
    known->has_binned_addresses |= module->has_binned_addresses;
    return id;
  }
  Module *copy = COPY(module);
  copy->path = intern(module->path);
  copy->build_id = intern(module->build_id);
  return index_append(profile->index->modules, profile->modules, key, copy);
}

Id profile_add_file(Profile *profile, const char *path) {
  if (!path || !*path)
    return NO_ID;
  File file = {.path = intern(path)};
  Id id = index_find(profile->index->files, file.path);
  if (id != NO_ID)
    return id;
  return index_append(profile->index->files, profile->files, file.path, COPY(&file));
}

/* Adds a copy of an entry that owns nothing, unless an equal one is there. */
static Id add_plain(GHashTable *index, GPtrArray *table, const void *entry, size_t size) {
  Id id = index_find(index, entry);
  if (id != NO_ID)
    return id;
  void *copy = g_memdup2(entry, size);
  return index_append(index, table, copy, copy);
}

Id profile_add_function(Profile *profile, const Function *function) {
  Function key = *function;
  key.name = intern(function->name);
  key.linkage_name = intern(function->linkage_name);
  key.module_name = intern(function->module_name);
  return add_plain(profile->index->functions, profile->functions, &key, sizeof key);
}

Id profile_add_location(Profile *profile, const Location *location) {
  Id id = index_find(profile->index->locations, location);
  if (id != NO_ID)
    return id;
  Location *copy = COPY(location);
  copy->frames = g_memdup2(location->frames, location->frame_count * sizeof(Frame));
  return index_append(profile->index->locations, profile->locations, copy, copy);
}

void profile_set_frames(Profile *profile, Id id, const Frame *frames, uint32_t count) {
  Location *location = profile_location(profile, id);
  if (index_find(profile->index->locations, location) == id)
    g_hash_table_remove(profile->index->locations, location);
  Frame *copy = g_memdup2(frames, count * sizeof(Frame));
  g_free(location->frames);
  location->frames = copy;
  location->frame_count = count;
}

Id profile_add_labels(Profile *profile, const LabelSet *labels) {
  if (labels->count == 0)
    return NO_ID;
  LabelSet key = {labels->count, g_memdup2(labels->labels, labels->count * sizeof(Label))};
  for (Label *label = key.labels; label < key.labels + key.count; label++) {
    label->key = intern(label->key);
    label->text = intern(label->text);
    label->unit = intern(label->unit);
  }
  Id id = index_find(profile->index->label_sets, &key);
  if (id != NO_ID) {
    g_free(key.labels);
    return id;
  }
  LabelSet *copy = COPY(&key);
  return index_append(profile->index->label_sets, profile->label_sets, copy, copy);
}

Id profile_add_process(Profile *profile, const Process *process) {
  Process *copy = COPY(process);
  copy->command = intern(process->command);
  copy->host = intern(process->host);
  g_ptr_array_add(profile->processes, copy);
  return profile->processes->len - 1;
}

Id profile_add_thread(Profile *profile, const Thread *thread) {
  Thread key = *thread;
  key.name = intern(thread->name);
  return add_plain(profile->index->threads, profile->threads, &key, sizeof key);
}

Id profile_find_file(const Profile *profile, const char *path) {
  return index_find(profile->index->files, path);
}

Id profile_find_function(const Profile *profile, const Function *function) {
  return index_find(profile->index->functions, function);
}

Id profile_find_metric(const Profile *profile, const char *name) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (g_str_equal(profile_metric(profile, id)->name, name))
      return id;
  return NO_ID;
}

Id profile_add_metric(Profile *profile, const char *name, const char *unit) {
  name = intern(name);
  unit = intern(unit);
  for (Id id = 0; id < profile->metrics->len; id++) {
    const Metric *known = profile_metric(profile, id);
    if (known->name == name && known->unit == unit)
      return id;
  }
  g_ptr_array_add(profile->metrics, metric_new(name, unit));
  return profile->metrics->len - 1;
}

#define NO_STACK_NAME "[no stack]"

static Id no_stack_location(Profile *profile) {
  Function function = {.name = NO_STACK_NAME, .file = NO_ID};
  Frame frame = {.function = profile_add_function(profile, &function), .file = NO_ID};
  return profile_add_location(profile,
                              &(Location){.module = NO_ID, .frame_count = 1, .frames = &frame});
}

bool trace_has_stack(const Profile *profile, const Trace *trace) {
  const Location *leaf = profile_location(profile, trace->locations[0]);
  return leaf->frame_count == 0 || leaf->frames[0].function == NO_ID ||
         !g_str_equal(profile_function(profile, leaf->frames[0].function)->name, NO_STACK_NAME);
}

Id profile_add_trace(Profile *profile, const Trace *trace) {
  Trace key = *trace;
  Id stand_in;
  if (key.depth == 0) {
    stand_in = no_stack_location(profile);
    key.locations = &stand_in;
    key.depth = 1;
  }
  Id id = index_find(profile->index->traces, &key);
  if (id != NO_ID)
    return id;
  profile->has_base |= key.is_base;
  /* The stack lies right behind its trace: one allocation, and one cache miss to reach both. */
  Trace *copy = g_malloc(sizeof key + key.depth * sizeof(Id));
  *copy = key;
  copy->locations = memcpy(copy + 1, key.locations, key.depth * sizeof(Id));
  return index_append(profile->index->traces, profile->traces, copy, copy);
}

void profile_add_value(Profile *profile, Id trace, Id metric, Value value) {
  metric_add_to_sum(profile_metric(profile, metric), trace, value);
  profile_metric(profile, metric)->has_untimed |= value.weight != 0;
}

void profile_add_event(Profile *profile, Id metric, const Event *event) {
  if (profile->drops_times) {
    profile_add_value(profile, event->trace, metric, event->value);
    return;
  }
  metric_add_to_sum(profile_metric(profile, metric), event->trace, event->value);
  metric_keep_event(profile_metric(profile, metric), event);
}

void profile_explain_cpu_loss(Profile *profile, const Loss *loss) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (metric_holds_cpu_time(profile_metric(profile, id)))
      metric_explain_loss(profile_metric(profile, id), loss);
}

void profile_forget_times(Profile *profile) {
  for (Id id = 0; id < profile->metrics->len; id++) {
    Metric *metric = profile_metric(profile, id);
    metric->has_untimed = true;
    g_free(g_array_steal(metric->events, NULL));
  }
}

void profile_add_comment(Profile *profile, const char *comment) {
  comment = intern(comment);
  if (index_find(profile->index->comments, comment) == NO_ID)
    index_append(profile->index->comments, profile->comments, comment, (void *)comment);
}

void profile_trace_frames(const Profile *profile, const Trace *trace, GArray *frames) {
  g_array_set_size(frames, 0);
  for (uint32_t i = 0; i < trace->depth; i++) {
    const Location *location = profile_location(profile, trace->locations[i]);
    g_array_append_vals(frames, location->frames, location->frame_count);
  }
}
