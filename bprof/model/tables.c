#include "model/tables.h"

#include "base/hash.h"
#include "base/intern.h"

#include <inttypes.h>

static const char *function_scope(const Function *function) {
  return function->file == NO_ID ? function->module_name : NULL;
}

static guint function_hash(const void *key) {
  const Function *function = key;
  return hash_mix(hash_mix((uintptr_t)function->name, function->file),
                  (uintptr_t)function_scope(function));
}

static gboolean function_equal(const void *left, const void *right) {
  const Function *a = left, *b = right;
  return a->name == b->name && a->file == b->file && function_scope(a) == function_scope(b);
}

static guint location_hash(const void *key) {
  const Location *location = key;
  uint64_t hash = hash_mix(hash_mix(0, location->module), location->address);
  for (uint32_t i = 0; i < location->frame_count; i++) {
    const Frame *frame = &location->frames[i];
    hash = hash_mix(hash_mix(hash_mix(hash, frame->function), frame->file), frame->line);
  }
  return hash;
}

static gboolean location_equal(const void *left, const void *right) {
  const Location *a = left, *b = right;
  return a->module == b->module && a->address == b->address && a->address_kind == b->address_kind &&
         a->symbol_offset == b->symbol_offset && a->frame_count == b->frame_count &&
         (!a->frame_count || memcmp(a->frames, b->frames, a->frame_count * sizeof(Frame)) == 0);
}

static guint label_set_hash(const void *key) {
  const LabelSet *set = key;
  uint64_t hash = 0;
  for (const Label *label = set->labels; label < set->labels + set->count; label++)
    hash = hash_mix(hash_mix(hash_mix(hash, (uintptr_t)label->key), (uintptr_t)label->text),
                    label->number);
  return hash;
}

static gboolean label_set_equal(const void *left, const void *right) {
  const LabelSet *a = left, *b = right;
  return a->count == b->count && memcmp(a->labels, b->labels, a->count * sizeof(Label)) == 0;
}

static guint trace_hash(const void *key) {
  const Trace *trace = key;
  uint64_t hash = hash_mix(trace->thread, (uint64_t)trace->labels << 32 | trace->activity);
  for (uint32_t i = 0; i < trace->depth; i++)
    hash = hash_mix(hash, trace->locations[i]);
  return hash;
}

static gboolean trace_equal(const void *left, const void *right) {
  const Trace *a = left, *b = right;
  return a->depth == b->depth && a->thread == b->thread && a->labels == b->labels &&
         a->activity == b->activity && a->system_call == b->system_call &&
         a->is_past_stall == b->is_past_stall && a->may_be_fault == b->may_be_fault &&
         a->work == b->work && a->is_allocation == b->is_allocation &&
         a->is_truncated == b->is_truncated && a->is_base == b->is_base &&
         memcmp(a->locations, b->locations, a->depth * sizeof(Id)) == 0;
}

static guint thread_hash(const void *key) {
  const Thread *thread = key;
  return hash_mix(hash_mix(hash_mix((uintptr_t)thread->name, thread->tid), thread->pid),
                  thread->process);
}

static gboolean thread_equal(const void *left, const void *right) {
  const Thread *a = left, *b = right;
  return a->name == b->name && a->tid == b->tid && a->pid == b->pid && a->process == b->process;
}

const char *module_key(const Module *module) {
  g_autofree char *key = NULL;
  if (module->build_id)
    key = g_strconcat("id ", module->build_id, NULL);
  else if (module->file_size)
    key = g_strdup_printf("code %" PRIu64 " %" PRIu64, module->file_size,
                          module->code_hash ? module->code_hash : (uint64_t)module->mtime_ns);
  else
    key = g_strconcat("path ", module->path, NULL);
  return intern(key);
}

ProfileIndex *profile_index_new(void) {
  ProfileIndex *index = g_new(ProfileIndex, 1);
  *index = (ProfileIndex){
      .modules = g_hash_table_new(NULL, NULL),
      .files = g_hash_table_new(NULL, NULL),
      .functions = g_hash_table_new(function_hash, function_equal),
      .locations = g_hash_table_new(location_hash, location_equal),
      .label_sets = g_hash_table_new(label_set_hash, label_set_equal),
      .traces = g_hash_table_new(trace_hash, trace_equal),
      .threads = g_hash_table_new(thread_hash, thread_equal),
      .comments = g_hash_table_new(NULL, NULL),
  };
  return index;
}

void profile_index_free(ProfileIndex *index) {
  GHashTable *tables[] = {index->modules,    index->files,  index->functions, index->locations,
                          index->label_sets, index->traces, index->threads,   index->comments};
  for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
    g_hash_table_unref(tables[i]);
  g_free(index);
}

/* Ids are stored plus one, so that an absent key's NULL comes out as NO_ID. */
Id index_find(GHashTable *index, const void *key) {
  return GPOINTER_TO_UINT(g_hash_table_lookup(index, key)) - 1;
}

Id index_append(GHashTable *index, GPtrArray *table, const void *key, void *entry) {
  g_ptr_array_add(table, entry);
  g_hash_table_insert(index, (void *)key, GUINT_TO_POINTER(table->len));
  return table->len - 1;
}
