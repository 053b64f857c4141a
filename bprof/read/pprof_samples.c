/* Reads the samples of a pprof file, with their labels. */
#include "format/pprof_extras.h"
#include "read/filling.h"
#include "read/pprof_reader.h"

/* The keys under which profilers name a sample's thread. */
static const char *const NAME_KEYS[] = {LABEL_THREAD, "thread_name", "thread name", "thread_comm",
                                        NULL};
static const char *const TID_KEYS[] = {LABEL_TID, LABEL_THREAD, "thread_id", "thread id", NULL};

static bool take_id(const Label *label, uint32_t *id) {
  guint64 number = label->number;
  if (label->text && !g_ascii_string_to_unsigned(label->text, 10, 1, UINT32_MAX, &number, NULL))
    return false;
  if (*id != 0 || number == 0 || number > UINT32_MAX)
    return false;
  *id = number;
  return true;
}

/* True if the model has a place of its own for this label. */
static bool absorb_label(const Label *label, Trace *trace, Thread *thread) {
  bool is_true = g_strcmp0(label->text, "true") == 0;
  if (is_true && g_str_equal(label->key, LABEL_BASE)) {
    trace->is_base = true;
  } else if (is_true && g_str_equal(label->key, LABEL_TRUNCATED)) {
    trace->is_truncated = true;
  } else if (label->text && g_str_equal(label->key, LABEL_WHY)) {
    return why_label_apply(label->text, trace);
  } else if (label->text && !thread->name && g_strv_contains(NAME_KEYS, label->key)) {
    thread->name = label->text;
  } else if (g_strv_contains(TID_KEYS, label->key)) {
    return take_id(label, &thread->tid);
  } else {
    return g_str_equal(label->key, LABEL_PID) && take_id(label, &thread->pid);
  }
  return true;
}

static void read_labels(PprofReader *reader, const Pprof__Sample *from, GArray *others,
                        Trace *trace) {
  Thread thread = {.process = NO_ID};
  g_array_set_size(others, 0);
  for (size_t i = 0; i < from->n_label; i++) {
    Label label = {.key = pprof_string(reader, from->label[i]->key) ?: "",
                   .text = pprof_string(reader, from->label[i]->str),
                   .unit = pprof_string(reader, from->label[i]->num_unit),
                   .number = from->label[i]->num};
    if (!absorb_label(&label, trace, &thread))
      g_array_append_val(others, label);
  }
  bool has_thread = thread.name || thread.tid || thread.pid;
  trace->thread = has_thread ? profile_add_thread(reader->profile, &thread) : NO_ID;
  trace->labels =
      profile_add_labels(reader->profile, &(LabelSet){others->len, (Label *)others->data});
}

/* Goes from the root, as drop_frames does. As in pprof, it spares a stack's outermost frames until
 * one does not match, so that no stack vanishes. */
static bool read_stack(PprofReader *reader, const Pprof__Sample *from, GArray *stack, Trace *trace,
                       GError **error) {
  Id *end = (Id *)g_array_set_size(stack, from->n_location_id + 1)->data + from->n_location_id;
  Id *leaf = end;
  size_t frame_count = 0;
  bool may_cut = false;
  for (size_t i = from->n_location_id; i-- > 0;) {
    Id index = id_map_find(&reader->location_ids, from->location_id[i]);
    if (index == NO_ID)
      return pprof_corrupt(reader->input, "a sample's location is missing", error);
    const PprofLocation *entry = &g_array_index(reader->locations, PprofLocation, index);
    if (may_cut && entry->cut == CUT_ITSELF)
      break;
    *--leaf = entry->location;
    frame_count += entry->frame_count;
    if (may_cut && entry->cut == CUT_CALLEES)
      break;
    may_cut |= entry->cut == CUT_NOTHING;
  }
  trace->locations = leaf;
  trace->depth = end - leaf;
  return check_stack_depth(reader->input, 0, frame_count, error);
}

static void add_arc(PprofReader *reader, const Trace *trace, const int64_t *values) {
  if (reader->calls_column < 0 || values[reader->calls_column] == 0 || trace->depth == 0)
    return;
  Arc arc = {.callee = trace->locations[0],
             .caller = trace->depth > 1 ? trace->locations[1] : NO_ID,
             .calls = values[reader->calls_column]};
  g_array_append_val(reader->profile->arcs, arc);
}

static bool has_weight(const PprofReader *reader, const Pprof__Sample *from) {
  for (size_t i = 0; i < from->n_value; i++)
    if ((int)i != reader->calls_column && from->value[i] != 0)
      return true;
  return false;
}

bool pprof_visit_samples(const Pprof__Profile *run, void *data, GError **error) {
  PprofReader *reader = data;
  g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(Id));
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Label));
  for (size_t i = 0; i < run->n_sample; i++) {
    const Pprof__Sample *from = run->sample[i];
    if (from->n_value != reader->types->len)
      return pprof_corrupt(reader->input, "a sample does not have one value for each type", error);
    Trace trace = {0};
    if (!read_stack(reader, from, stack, &trace, error))
      return false;
    read_labels(reader, from, labels, &trace);
    add_arc(reader, &trace, from->value);
    if (has_weight(reader, from))
      pprof_add_values(reader, profile_add_trace(reader->profile, &trace), from->value,
                       trace.is_base);
  }
  return true;
}
