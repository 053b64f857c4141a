#include "write/pprof_code.h"

#include "base/hash.h"
#include "format/pprof_extras.h"

#include <inttypes.h>

/* A module has up to two mappings: for addresses as it was linked, and for offsets in its file. */
typedef enum { BY_ADDRESS, BY_OFFSET, MAPPINGS_PER_MODULE } MappingKind;

typedef struct {
  bool is_used, has_functions, has_lines;
  uint64_t highest_address;
} MappingUse;

typedef struct {
  PprofStream *stream;
  const Profile *profile;
  MappingUse *mappings;     /* by mapping id minus one */
  GHashTable *function_ids; /* by function and file */
} CodeWriter;

/* pprof has a file for each function, not for each line. So a function with lines in several files
 * is written once for each, and a remark tells bprof that these are one. */
static void put_function(CodeWriter *writer, const Frame *frame, uint64_t id) {
  const Profile *profile = writer->profile;
  const Function *function = profile_function(profile, frame->function);
  const char *home = function->file == NO_ID ? "" : profile_file(profile, function->file)->path;
  const char *path = frame->file == NO_ID ? home : profile_file(profile, frame->file)->path;
  if (!g_str_equal(path, home)) {
    g_autofree char *part = g_strdup_printf("%" PRIu32 ":%s", function->line, path);
    pprof_stream_remark(writer->stream,
                        (const char *[]){REMARK_PART, function->name, part, home, NULL});
  }
  Pprof__Function message = PPROF__FUNCTION__INIT;
  message.id = id;
  message.name = pprof_stream_string(writer->stream, function->name);
  message.system_name = pprof_stream_string(writer->stream, function->linkage_name);
  message.filename = pprof_stream_string(writer->stream, path);
  message.start_line = function->line;
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_function = 1;
  piece.function = (Pprof__Function *[]){&message};
  pprof_stream_put(writer->stream, &piece);
}

static guint hash_pair(const void *key) {
  return hash_mix(0, GPOINTER_TO_SIZE(key));
}

static uint64_t function_id(CodeWriter *writer, const Frame *frame) {
  void *key = GSIZE_TO_POINTER((uint64_t)frame->file << 32 | frame->function);
  uint64_t id = GPOINTER_TO_SIZE(g_hash_table_lookup(writer->function_ids, key));
  if (id == 0) {
    id = g_hash_table_size(writer->function_ids) + 1;
    g_hash_table_insert(writer->function_ids, key, GSIZE_TO_POINTER(id));
    put_function(writer, frame, id);
  }
  return id;
}

/* Nameless code is written with no lines, which is pprof's own way to say so. */
static uint32_t named_frame_count(const Profile *profile, const Location *location) {
  bool is_unnamed = location->frame_count == 1 &&
                    profile_function(profile, location->frames[0].function)->is_unnamed;
  return is_unnamed ? 0 : location->frame_count;
}

static uint64_t use_mapping(CodeWriter *writer, const Location *location,
                            const Pprof__Location *message) {
  if (location->module == NO_ID)
    return 0;
  bool is_offset = message->address != 0 && location->address_kind != ADDRESS_ELF;
  uint64_t index = (uint64_t)location->module * MAPPINGS_PER_MODULE + is_offset;
  MappingUse *use = &writer->mappings[index];
  use->is_used = true;
  use->has_functions |= message->n_line > 0;
  use->has_lines |= message->n_line > 0 && message->line[0]->line > 0;
  use->highest_address = MAX(use->highest_address, message->address);
  return index + 1;
}

static void put_location(CodeWriter *writer, Id id) {
  const Location *location = profile_location(writer->profile, id);
  uint32_t count = named_frame_count(writer->profile, location);
  g_autofree Pprof__Line *lines = g_new(Pprof__Line, count);
  g_autofree Pprof__Line **line_pointers = g_new(Pprof__Line *, count);
  for (uint32_t i = 0; i < count; i++) {
    pprof__line__init(&lines[i]);
    lines[i].function_id = function_id(writer, &location->frames[i]);
    lines[i].line = location->frames[i].line;
    line_pointers[i] = &lines[i];
  }
  Pprof__Location message = PPROF__LOCATION__INIT;
  message.id = (uint64_t)id + 1;
  message.n_line = count;
  message.line = line_pointers;
  /* An address of unknown kind could lead a later reader to a wrong line; a name cannot. */
  message.address = location->address_kind == ADDRESS_PERF && count > 0 ? 0 : location->address;
  message.mapping_id = use_mapping(writer, location, &message);
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_location = 1;
  piece.location = (Pprof__Location *[]){&message};
  pprof_stream_put(writer->stream, &piece);
}

static void put_mapping(CodeWriter *writer, Id module_id, MappingKind kind) {
  uint64_t index = (uint64_t)module_id * MAPPINGS_PER_MODULE + kind;
  const MappingUse *use = &writer->mappings[index];
  const Module *module = profile_module(writer->profile, module_id);
  Pprof__Mapping message = PPROF__MAPPING__INIT;
  message.id = index + 1;
  /* A mapping of all memory is pprof's way to say that addresses need no adjusting. */
  message.memory_limit =
      kind == BY_ADDRESS ? UINT64_MAX : MIN(use->highest_address, UINT64_MAX - 2) + 1;
  message.filename = pprof_stream_string(writer->stream, module->path);
  message.build_id = pprof_stream_string(writer->stream, module->build_id);
  /* With none of these set, pprof looks for the binary and replaces the names. */
  message.has_functions = use->has_functions || module->state == MODULE_NO_LINES;
  message.has_filenames = message.has_line_numbers = message.has_inline_frames = use->has_lines;
  Pprof__Profile piece = PPROF__PROFILE__INIT;
  piece.n_mapping = 1;
  piece.mapping = (Pprof__Mapping *[]){&message};
  pprof_stream_put(writer->stream, &piece);
}

static void remark_on_identity(PprofStream *stream, const Module *module) {
  g_autofree char *size = g_strdup_printf("%" PRIu64, module->file_size);
  g_autofree char *mtime = g_strdup_printf("%" PRId64, module->mtime_ns);
  g_autofree char *hash = g_strdup_printf("%" PRIu64, module->code_hash);
  pprof_stream_remark(stream,
                      (const char *[]){REMARK_MODULE, module->path, size, mtime, hash, NULL});
}

static void put_module(CodeWriter *writer, Id id) {
  const Module *module = profile_module(writer->profile, id);
  const MappingUse *uses = &writer->mappings[(size_t)id * MAPPINGS_PER_MODULE];
  if (!module->is_program && !uses[BY_ADDRESS].is_used && !uses[BY_OFFSET].is_used)
    return;
  if (uses[BY_ADDRESS].is_used || !uses[BY_OFFSET].is_used)
    put_mapping(writer, id, BY_ADDRESS);
  if (uses[BY_OFFSET].is_used)
    put_mapping(writer, id, BY_OFFSET);
  if (!module->build_id && module_is_identified(module))
    remark_on_identity(writer->stream, module);
}

/* Readers take the first mapping for the program, so the likeliest one goes first. */
static int rank_of(const Module *module) {
  if (module->is_program)
    return module->is_required ? 0 : 1;
  return 2;
}

void pprof_put_code(PprofStream *stream, const Profile *profile, const bool *is_used) {
  g_autofree MappingUse *mappings =
      g_new0(MappingUse, (size_t)profile->modules->len * MAPPINGS_PER_MODULE + 1);
  g_autoptr(GHashTable) function_ids = g_hash_table_new(hash_pair, NULL);
  CodeWriter writer = {stream, profile, mappings, function_ids};
  for (Id id = 0; id < profile->locations->len; id++)
    if (is_used[id])
      put_location(&writer, id);
  for (int rank = 0; rank <= 2; rank++)
    for (Id id = 0; id < profile->modules->len; id++)
      if (rank_of(profile_module(profile, id)) == rank)
        put_module(&writer, id);
}
