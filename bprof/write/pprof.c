/* --export=pprof: the samples and their labels. */
#include "format/pprof_extras.h"
#include "write/exports.h"
#include "write/pprof_code.h"
#include "write/pprof_columns.h"
#include "write/rounding.h"

typedef struct {
  PprofStream *stream;
  const Profile *profile;
  PprofColumnSet *columns;
  bool *is_used;             /* by location */
  GArray *location_ids;      /* uint64_t */
  GArray *labels;            /* Pprof__Label */
  GPtrArray *label_pointers; /* into `labels` */
} SampleWriter;

static void add_label(SampleWriter *writer, Label label) {
  Pprof__Label message = PPROF__LABEL__INIT;
  message.key = pprof_stream_string(writer->stream, label.key);
  message.str = pprof_stream_string(writer->stream, label.text);
  message.num = label.number;
  message.num_unit = pprof_stream_string(writer->stream, label.unit);
  g_array_append_val(writer->labels, message);
}

static void add_thread_labels(SampleWriter *writer, const Thread *thread) {
  if (thread->name && *thread->name)
    add_label(writer, (Label){.key = LABEL_THREAD, .text = thread->name});
  if (thread->tid)
    add_label(writer, (Label){.key = LABEL_TID, .number = thread->tid});
  if (thread->pid)
    add_label(writer, (Label){.key = LABEL_PID, .number = thread->pid});
}

static void set_labels(SampleWriter *writer, const Trace *trace, Pprof__Sample *message) {
  g_array_set_size(writer->labels, 0);
  if (trace->thread != NO_ID)
    add_thread_labels(writer, profile_thread(writer->profile, trace->thread));
  if (trace->is_base)
    add_label(writer, (Label){.key = LABEL_BASE, .text = "true"});
  if (trace->is_truncated)
    add_label(writer, (Label){.key = LABEL_TRUNCATED, .text = "true"});
  if (why_label_of(trace))
    add_label(writer, (Label){.key = LABEL_WHY, .text = why_label_of(trace)});
  if (trace->labels != NO_ID) {
    const LabelSet *others = profile_labels(writer->profile, trace->labels);
    for (uint32_t i = 0; i < others->count; i++)
      add_label(writer, others->labels[i]);
  }
  g_ptr_array_set_size(writer->label_pointers, 0);
  for (guint i = 0; i < writer->labels->len; i++)
    g_ptr_array_add(writer->label_pointers, &g_array_index(writer->labels, Pprof__Label, i));
  message->n_label = writer->label_pointers->len;
  message->label = (Pprof__Label **)writer->label_pointers->pdata;
}

static void put_stack(SampleWriter *writer, const Id *locations, uint32_t depth,
                      Pprof__Sample *message) {
  message->n_location_id = depth;
  message->location_id = (uint64_t *)g_array_set_size(writer->location_ids, depth)->data;
  for (uint32_t i = 0; i < depth; i++) {
    message->location_id[i] = (uint64_t)locations[i] + 1;
    writer->is_used[locations[i]] = true;
  }
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_sample = 1;
  piece.sample = &message;
  pprof_stream_put(writer->stream, &piece);
}

static void put_samples(SampleWriter *writer) {
  for (Id id = 0; id < writer->profile->traces->len; id++) {
    const Trace *trace = profile_trace(writer->profile, id);
    Pprof__Sample message = PPROF__SAMPLE__INIT;
    if (!pprof_sample_values(writer->columns, id, &message))
      continue;
    set_labels(writer, trace, &message);
    put_stack(writer, trace->locations, trace->depth, &message);
  }
}

static void put_arcs(SampleWriter *writer) {
  for (guint i = 0; i < writer->profile->arcs->len; i++) {
    const Arc *arc = &g_array_index(writer->profile->arcs, Arc, i);
    Pprof__Sample message = PPROF__SAMPLE__INIT;
    if (pprof_arc_values(writer->columns, arc, &message))
      put_stack(writer, (Id[]){arc->callee, arc->caller}, arc->caller == NO_ID ? 1 : 2, &message);
  }
}

static void put_settings(PprofStream *stream, const Profile *profile) {
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.time_nanos = profile->start_ns;
  piece.duration_nanos = profile->duration_ns;
  pprof_stream_put(stream, &piece);
  for (guint i = 0; i < profile->comments->len; i++)
    pprof_stream_comment(stream, g_ptr_array_index(profile->comments, i));
  if (profile->is_repeated)
    pprof_stream_remark(stream, (const char *[]){REMARK_REPEATED, NULL});
  g_autofree char *corrections =
      g_strdup_printf("%u", ALL_CORRECTIONS & ~profile->corrections_barred);
  pprof_stream_remark(stream, (const char *[]){REMARK_CORRECTED, corrections, NULL});
  if (!profile->has_stacks)
    pprof_stream_remark(stream, (const char *[]){REMARK_NO_STACKS, NULL});
}

static bool write_profile(const Profile *profile, FILE *out, bool is_gzipped, GError **error) {
  for (Id id = 0; id < profile->metrics->len; id++)
    if (!check_weights_fit(profile_metric(profile, id), "pprof", error))
      return false;
  PprofStream *stream = pprof_stream_new(out, is_gzipped);
  g_autoptr(PprofColumnSet) columns = pprof_put_columns(stream, profile);
  g_autofree bool *is_used = g_new0(bool, profile->locations->len + 1);
  g_autoptr(GArray) location_ids = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Pprof__Label));
  g_autoptr(GPtrArray) label_pointers = g_ptr_array_new();
  SampleWriter writer = {stream, profile, columns, is_used, location_ids, labels, label_pointers};
  put_settings(stream, profile);
  put_samples(&writer);
  put_arcs(&writer);
  pprof_put_code(stream, profile, is_used);
  pprof_stream_finish(stream);
  return true;
}

bool write_pprof(const Profile *profile, FILE *out, GError **error) {
  return write_profile(profile, out, true, error);
}

bool write_pprof_uncompressed(const Profile *profile, FILE *out, GError **error) {
  return write_profile(profile, out, false, error);
}
