#include "read/pprof_split.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/bounds.h"

enum { RUN_SIZE = 1 << 16, MAX_VARINT_SIZE = 10, MAX_FIELD_HEAD = 2 * MAX_VARINT_SIZE };

struct PprofRuns {
  const Input *input;
  GByteArray *open[PPROF_KIND_COUNT];
  GQueue closed[PPROF_KIND_COUNT]; /* GBytes */
};

typedef struct {
  const ProtobufCFieldDescriptor *known; /* or NULL */
  uint64_t size;                         /* with its key and length */
} Field;

static bool take_varint(const uint8_t *bytes, size_t size, size_t *at, uint64_t *value) {
  *value = 0;
  for (int i = 0; i < MAX_VARINT_SIZE && *at < size; i++) {
    uint8_t byte = bytes[(*at)++];
    *value |= (uint64_t)(byte & 0x7f) << (7 * i);
    if (byte < 0x80)
      return true;
  }
  return false;
}

static bool wire_type_fits(const ProtobufCFieldDescriptor *known, unsigned wire_type) {
  bool is_number = known->type == PROTOBUF_C_TYPE_INT64;
  if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT)
    return is_number;
  return wire_type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED &&
         (!is_number || known->label == PROTOBUF_C_LABEL_REPEATED);
}

/* Needs only the field's first MAX_FIELD_HEAD bytes. */
static bool measure_field(const uint8_t *bytes, size_t size, Field *field) {
  size_t at = 0;
  uint64_t key, value, payload = 0;
  if (!take_varint(bytes, size, &at, &key) || key >> 3 == 0 || key > UINT32_MAX)
    return false;
  unsigned wire_type = key & 7;
  field->known = protobuf_c_message_descriptor_get_field(&pprof__profile__descriptor, key >> 3);
  if (field->known && !wire_type_fits(field->known, wire_type))
    return false;
  if (wire_type == PROTOBUF_C_WIRE_TYPE_64BIT)
    payload = 8;
  else if (wire_type == PROTOBUF_C_WIRE_TYPE_32BIT)
    payload = 4;
  else if (wire_type == PROTOBUF_C_WIRE_TYPE_VARINT && take_varint(bytes, size, &at, &value))
    payload = 0;
  else if (wire_type != PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED ||
           !take_varint(bytes, size, &at, &payload))
    return false;
  field->size = at + MIN(payload, UINT32_MAX);
  return true;
}

/* Text may hold a bell or an escape in a name, but none of these. */
static bool has_binary_byte(const uint8_t *bytes, size_t size) {
  for (size_t i = 0; i < size; i++)
    if (bytes[i] < '\a' || bytes[i] == '\b' || bytes[i] == 0x10 || bytes[i] == 0x12)
      return true;
  return false;
}

bool looks_like_pprof(const uint8_t *bytes, size_t size) {
  enum { ENOUGH_FIELDS = 3 };
  int known_count = 0;
  Field field;
  for (size_t at = 0; at < size && known_count < ENOUGH_FIELDS; at += field.size) {
    if (!measure_field(bytes + at, size - at, &field)) {
      bool is_cut = known_count > 0 && size - at < MAX_FIELD_HEAD;
      return is_cut && has_binary_byte(bytes, at);
    }
    known_count += field.known != NULL;
  }
  return known_count > 0 && has_binary_byte(bytes, size);
}

static PprofKind kind_of(const ProtobufCFieldDescriptor *known) {
  switch (known->offset) {
  case offsetof(Pprof__Profile, sample):
    return PPROF_SAMPLES;
  case offsetof(Pprof__Profile, mapping):
    return PPROF_MAPPINGS;
  case offsetof(Pprof__Profile, location):
    return PPROF_LOCATIONS;
  case offsetof(Pprof__Profile, function):
    return PPROF_FUNCTIONS;
  case offsetof(Pprof__Profile, string_table):
    return PPROF_STRINGS;
  default:
    return PPROF_SETTINGS;
  }
}

static void close_run(PprofRuns *runs, PprofKind kind) {
  GByteArray *run = runs->open[kind];
  if (run->len > 0)
    g_queue_push_tail(&runs->closed[kind], g_bytes_new(run->data, run->len));
  g_byte_array_set_size(run, 0);
}

bool pprof_corrupt(const Input *input, const char *fault, GError **error) {
  return fail(error, "%s is a cut or corrupt pprof file (%s); copy or record it again",
              input_name(input), fault);
}

static bool check_size(const Input *input, const Field *field, GError **error) {
  bool is_string = field->known && kind_of(field->known) == PPROF_STRINGS;
  unsigned limit = is_string ? MAX_TEXT_SIZE : MAX_PPROF_RECORD_SIZE;
  if (field->size > limit)
    return fail(error,
                "%s has a pprof %s larger than the limit of %u MiB, and is probably corrupt; copy "
                "or record it again",
                input_name(input), field->known ? field->known->name : "field", limit / MEBIBYTE);
  if (input_position(input) + field->size > (uint64_t)MAX_PPROF_MEBIBYTES * MEBIBYTE)
    return fail(error,
                "%s unpacks to more than the limit of %d MiB for pprof; record a shorter run",
                input_name(input), MAX_PPROF_MEBIBYTES);
  return true;
}

static bool take_field(PprofRuns *runs, Input *input, const Field *field, GError **error) {
  size_t size;
  const uint8_t *bytes = input_peek(input, field->size, &size, error);
  if (!bytes)
    return false;
  if (size < field->size)
    return pprof_corrupt(input, "it ends inside a field", error);
  if (field->known) {
    PprofKind kind = kind_of(field->known);
    if (g_byte_array_append(runs->open[kind], bytes, field->size)->len >= RUN_SIZE)
      close_run(runs, kind);
  }
  input_skip(input, field->size);
  return true;
}

static bool take_fields(PprofRuns *runs, Input *input, GError **error) {
  for (;;) {
    size_t size;
    const uint8_t *bytes = input_peek(input, MAX_FIELD_HEAD, &size, error);
    if (!bytes || size == 0)
      return bytes != NULL;
    Field field;
    if (!measure_field(bytes, size, &field))
      return pprof_corrupt(input, "a field is malformed", error);
    if (!check_size(input, &field, error) || !take_field(runs, input, &field, error))
      return false;
  }
}

PprofRuns *pprof_split(Input *input, GError **error) {
  g_autoptr(PprofRuns) runs = g_new0(PprofRuns, 1);
  runs->input = input;
  for (PprofKind kind = 0; kind < PPROF_KIND_COUNT; kind++)
    runs->open[kind] = g_byte_array_new();
  return take_fields(runs, input, error) ? g_steal_pointer(&runs) : NULL;
}

void pprof_runs_free(PprofRuns *runs) {
  for (PprofKind kind = 0; kind < PPROF_KIND_COUNT; kind++) {
    g_byte_array_unref(runs->open[kind]);
    g_queue_clear_full(&runs->closed[kind], (GDestroyNotify)g_bytes_unref);
  }
  g_free(runs);
}

bool pprof_runs_visit(PprofRuns *runs, PprofKind kind, PprofVisit *visit, void *data,
                      GError **error) {
  close_run(runs, kind);
  GQueue *queue = &runs->closed[kind];
  for (guint total = queue->length; queue->length > 0;) {
    note_progress("decoding", total - queue->length, total);
    g_autoptr(GBytes) bytes = g_queue_pop_head(queue);
    Pprof__Profile *run =
        pprof__profile__unpack(NULL, g_bytes_get_size(bytes), g_bytes_get_data(bytes, NULL));
    if (!run)
      return pprof_corrupt(runs->input, "a record is malformed", error);
    bool is_good = visit(run, data, error);
    pprof__profile__free_unpacked(run, NULL);
    if (!is_good)
      return false;
  }
  return true;
}
