#include "read/gmon.h"

#include "base/errors.h"
#include "base/notes.h"
#include "read/gmon_histogram.h"

#include <inttypes.h>
#include <sys/stat.h>

#define GMON_MAGIC "gmon"

enum { MAGIC_SIZE = 4, HEADER_SIZE = 20, VERSION = 1, SHARED_OBJECT_VERSION = 0x1ffff };
enum { TAG_HISTOGRAM, TAG_ARC, TAG_BLOCK_COUNTS };
enum { DIMENSION_SIZE = 16 };

typedef struct {
  Input *input;
  Profile *profile;
  const Module *program;
  const GmonCode *code;
  Id module;
  bool is_cut, cut_in_histogram;
  GError *error;
} GmonReader;

bool looks_like_gmon(const uint8_t *bytes, size_t size) {
  /* Folded stacks may begin with a function called gmon_start, but have no zero bytes. */
  return memcmp(bytes, GMON_MAGIC, MIN(size, MAGIC_SIZE)) == 0 &&
         (size <= MAGIC_SIZE + 1 || memchr(bytes, '\0', MIN(size, HEADER_SIZE)));
}

static bool is_good(const GmonReader *reader) {
  return !reader->is_cut && !reader->error;
}

/* NULL once anything has gone wrong. */
static const uint8_t *take(GmonReader *reader, size_t wanted) {
  size_t size;
  const uint8_t *bytes =
      is_good(reader) ? input_peek(reader->input, wanted, &size, &reader->error) : NULL;
  if (!bytes)
    return NULL;
  reader->is_cut = size < wanted;
  if (reader->is_cut)
    return NULL;
  input_skip(reader->input, wanted);
  return bytes;
}

/* In the program's byte order; 0 once anything has gone wrong. */
static uint64_t take_number(GmonReader *reader, size_t size) {
  const uint8_t *bytes = take(reader, size);
  uint64_t number = 0;
  for (size_t i = 0; bytes && i < size; i++)
    number = number << 8 | bytes[reader->program->is_big_endian ? i : size - 1 - i];
  return number;
}

static uint64_t take_address(GmonReader *reader) {
  return take_number(reader, reader->program->pointer_size);
}

static void refuse(GmonReader *reader, const char *fault) {
  fail(&reader->error,
       "%s is corrupt, or was not written by %s (%s); run the program again to get a new one",
       input_name(reader->input), reader->program->path, fault);
}

static Id location_at(GmonReader *reader, uint64_t address) {
  Location location = {.module = reader->module, .address_kind = ADDRESS_ELF, .address = address};
  return profile_add_location(reader->profile, &location);
}

static bool check_histogram(GmonReader *reader, const GmonHistogram *histogram) {
  if (histogram->high <= histogram->low || histogram->rate == 0 || histogram->rate > NS_PER_SECOND)
    refuse(reader, "its histogram has no range or no rate");
  else if (!gmon_code_fits(reader->code, histogram->low, histogram->high))
    fail(&reader->error,
         "%s was written by another program than %s, or by an earlier build of it; run it again",
         input_name(reader->input), reader->program->path);
  return is_good(reader);
}

static void read_histogram(GmonReader *reader) {
  g_autoptr(GArray) hot_bins = g_array_new(FALSE, FALSE, sizeof(GmonBin));
  GmonHistogram histogram = {.hot_bins = hot_bins};
  histogram.low = take_address(reader);
  histogram.high = take_address(reader);
  histogram.bin_count = take_number(reader, sizeof(uint32_t));
  histogram.rate = take_number(reader, sizeof(uint32_t));
  if (!take(reader, DIMENSION_SIZE) || !check_histogram(reader, &histogram))
    return;
  for (uint32_t index = 0; index < histogram.bin_count && is_good(reader); index++) {
    GmonBin bin = {index, take_number(reader, sizeof(uint16_t))};
    if (bin.ticks > 0)
      g_array_append_val(hot_bins, bin);
  }
  gmon_add_histogram(reader->profile, reader->module, reader->code, &histogram);
}

static void read_arc(GmonReader *reader) {
  uint64_t from = take_address(reader);
  uint64_t to = take_address(reader);
  uint64_t calls = take_number(reader, sizeof(uint32_t));
  if (calls == 0)
    return;
  Arc arc = {.caller = from ? location_at(reader, from) : NO_ID, .calls = calls};
  arc.callee = location_at(reader, to);
  g_array_append_val(reader->profile->arcs, arc);
}

static void skip_block_counts(GmonReader *reader) {
  for (uint64_t left = take_number(reader, sizeof(uint32_t)); left > 0 && is_good(reader); left--)
    take(reader, (size_t)2 * reader->program->pointer_size);
}

static void read_header(GmonReader *reader) {
  take(reader, MAGIC_SIZE);
  uint64_t version = take_number(reader, sizeof(uint32_t));
  if (!take(reader, HEADER_SIZE - MAGIC_SIZE - sizeof(uint32_t)))
    return;
  if (version == SHARED_OBJECT_VERSION)
    fail(&reader->error, "%s is a shared library's profile from LD_PROFILE; view it with sprof",
         input_name(reader->input));
  else if (version != VERSION)
    refuse(reader, "its version is not 1");
}

/* False at the end of the file, and if the record is not whole and sound. */
static bool read_record(GmonReader *reader) {
  size_t size;
  if (!is_good(reader) || !input_peek(reader->input, 1, &size, &reader->error) || size == 0)
    return false;
  uint64_t tag = take_number(reader, 1);
  if (tag == TAG_HISTOGRAM)
    read_histogram(reader);
  else if (tag == TAG_ARC)
    read_arc(reader);
  else if (tag == TAG_BLOCK_COUNTS)
    skip_block_counts(reader);
  else
    refuse(reader, "a record is of an unknown kind");
  reader->cut_in_histogram = reader->is_cut && tag == TAG_HISTOGRAM;
  return is_good(reader);
}

/* Code can move without changing its total size, so this is all that shows such a rebuild. */
static void warn_if_older_than_program(const Input *input, const Module *program) {
  struct stat status;
  if (stat(input_name(input), &status) == 0 && S_ISREG(status.st_mode) &&
      status.st_mtime < program->mtime_ns / NS_PER_SECOND)
    note_warning("%s is newer than %s; if it was rebuilt, run it again", program->path,
                 input_name(input));
}

bool read_gmon(Input *input, const Module *program, Profile *profile, GError **error) {
  const char *name = input_name(input);
  if (!program)
    return fail(error, "%s is a gmon.out, which does not name its program; run: bprof PROGRAM %s",
                name, name);
  Module module = *program;
  module.is_program = module.is_required = module.has_binned_addresses = true;
  g_autoptr(GmonCode) code = gmon_code_read(program);
  GmonReader reader = {.input = input,
                       .profile = profile,
                       .program = program,
                       .code = code,
                       .module = profile_add_module(profile, &module)};
  profile_add_metric(profile, METRIC_CPU, UNIT_NANOSECONDS);
  profile->has_stacks = false;
  profile->corrections_barred = CORRECTION_STALLS | CORRECTION_ALL_STALLS;
  read_header(&reader);
  uint64_t records = 0;
  while (read_record(&reader))
    records++;
  if (reader.error) {
    g_propagate_error(error, reader.error);
    return false;
  }
  if (records == 0 || reader.cut_in_histogram)
    return fail(error, "%s is cut before the end of its histogram; run %s again", name,
                program->path);
  if (reader.is_cut)
    note_warning("%s is cut after %" PRIu64 " records, so some calls are missing", name, records);
  warn_if_older_than_program(input, program);
  return true;
}
