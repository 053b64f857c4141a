#include "read/bmon_records.h"

#include "base/errors.h"

#include <inttypes.h>
#include <string.h>

enum { MAGIC_SIZE = sizeof BMON_MAGIC - 1, MAX_HEADER_SIZE = 1 << 16 };

static const size_t fixed_sizes[] = {
    [BMON_PENDING] = sizeof(BmonRecord), [BMON_PROCESS] = sizeof(BmonProcess),
    [BMON_MODULE] = sizeof(BmonModule),  [BMON_THREAD] = sizeof(BmonThread),
    [BMON_FRAME] = sizeof(BmonFrame),    [BMON_COUNT] = sizeof(BmonCount),
    [BMON_METRIC] = sizeof(BmonMetric),  [BMON_VALUE] = sizeof(BmonCount),
    [BMON_LOSS] = sizeof(BmonLoss),      [BMON_SYSTEM_CALL] = sizeof(BmonSystemCall),
    [BMON_CALLS] = sizeof(BmonCalls),    [BMON_PACE] = sizeof(BmonPace),
};

bool looks_like_bmon(const uint8_t *bytes, size_t size) {
  /* The first five bytes are enough, so that a copy with changed line ends gets our diagnosis. */
  return size > 0 && memcmp(bytes, BMON_MAGIC, MIN(size, 5)) == 0;
}

bool records_corrupt(Records *records, const char *fault, GError **error) {
  records->state = RECORDS_FAILED;
  return fail(error, "%s is corrupt at byte %" PRIu64 " (%s); copy or record it again",
              input_name(records->input), records->offset, fault);
}

static bool check_header(Records *records, const BmonHeader *header, GError **error) {
  const char *name = input_name(records->input);
  if (header->version > BMON_VERSION)
    return fail(error,
                "%s has format version %" PRIu32 ", and this bprof reads up to version %d; "
                "use a newer bprof",
                name, header->version, BMON_VERSION);
  if (header->version == 0 || header->header_size < sizeof *header ||
      header->header_size > MAX_HEADER_SIZE || header->header_size % BMON_WORD != 0 ||
      header->used < header->header_size || header->used % BMON_WORD != 0)
    return records_corrupt(records, "an impossible header", error);
  if (header->used > BMON_SIZE_LIMIT)
    return fail(error,
                "%s claims more than the limit of %" PRIu64 " GiB, so it is likely corrupt; "
                "copy or record it again",
                name, BMON_SIZE_LIMIT >> 30);
  return true;
}

bool records_start(Records *records, Input *input, GError **error) {
  *records = (Records){.input = input};
  const char *name = input_name(input);
  BmonHeader header;
  size_t size;
  const uint8_t *bytes = input_peek(input, sizeof header, &size, error);
  if (!bytes)
    return false;
  if (size == 0)
    return fail(error, "%s is empty; run the program again", name);
  if (!looks_like_bmon(bytes, size))
    return fail(error, "%s is not a bmon.out file; run the program again", name);
  if (memcmp(bytes, BMON_MAGIC, MIN(size, MAGIC_SIZE)) != 0)
    return fail(error, "%s is corrupt, as if it was copied as text; copy it again as binary", name);
  if (size < sizeof header) {
    records->state = RECORDS_CUT;
    return true;
  }
  memcpy(&header, bytes, sizeof header);
  if (!check_header(records, &header, error) ||
      !input_peek(input, header.header_size, &size, error))
    return false;
  records->end = header.used;
  records->size = header.header_size;
  records->state = size < header.header_size ? RECORDS_CUT : RECORDS_GOING;
  return true;
}

static bool stop(Records *records, RecordsState state) {
  records->state = state;
  return false;
}

static bool fetch(Records *records, size_t wanted, GError **error) {
  size_t size;
  records->bytes = input_peek(records->input, wanted, &size, error);
  if (!records->bytes)
    return stop(records, RECORDS_FAILED);
  return size >= wanted || stop(records, RECORDS_CUT);
}

static bool holds_two_strings(const Records *records, size_t start, size_t fixed_size) {
  if (start < fixed_size || start >= records->size)
    return false;
  const uint8_t *end = records->bytes + records->size;
  const uint8_t *first_end = memchr(records->bytes + start, 0, records->size - start);
  return first_end && memchr(first_end + 1, 0, end - first_end - 1);
}

/* Where the current record's two strings start, or -1 for a kind that has none. */
static int64_t text_offset(const Records *records) {
  switch (records->record.kind) {
  case BMON_PROCESS:
    return records->process.text_offset;
  case BMON_MODULE:
    return records->module.text_offset;
  case BMON_METRIC:
    return records->metric.text_offset;
  case BMON_LOSS:
    return records->loss.text_offset;
  case BMON_SYSTEM_CALL:
    return records->system_call.text_offset;
  default:
    return -1;
  }
}

static bool take_fields(Records *records, size_t size, GError **error) {
  if (records->size < size)
    return records_corrupt(records, "a record too short for its kind", error);
  memcpy(&records->process, records->bytes, size); /* the union's largest member */
  return true;
}

static bool decode(Records *records, GError **error) {
  BmonKind kind = records->record.kind;
  if (kind >= G_N_ELEMENTS(fixed_sizes))
    return true;
  if (!take_fields(records, fixed_sizes[kind], error))
    return false;
  if ((kind == BMON_COUNT || kind == BMON_VALUE) && (records->count.flags & BMON_COUNT_TIMED))
    return take_fields(records, sizeof(BmonTimedCount), error);
  int64_t start = text_offset(records);
  return start < 0 || holds_two_strings(records, start, fixed_sizes[kind]) ||
         records_corrupt(records, "text that overruns its record", error);
}

bool records_next(Records *records, GError **error) {
  if (records->state != RECORDS_GOING)
    return false;
  input_skip(records->input, records->size);
  records->offset += records->size;
  if (records->offset == records->end)
    return stop(records, RECORDS_WHOLE);
  if (!fetch(records, sizeof(BmonRecord), error))
    return false;
  memcpy(&records->record, records->bytes, sizeof(BmonRecord));
  records->size = (size_t)records->record.words * BMON_WORD;
  if (records->size == 0)
    return stop(records, RECORDS_BLANK);
  if (records->size > records->end - records->offset)
    return records_corrupt(records, "a record that runs past the end", error);
  return fetch(records, records->size, error) && decode(records, error);
}

static const char *next_string(const char *string) {
  return string + strlen(string) + 1;
}

const char *records_text(const Records *records, int index) {
  const char *first = (const char *)records->bytes + text_offset(records);
  const char *text = index == 0 ? first : next_string(first);
  return *text ? intern(text) : NULL;
}

Process records_process(const Records *records) {
  const BmonProcess *record = &records->process;
  const char *host = (const char *)records->bytes + record->text_offset;
  return (Process){
      .host = intern(host),
      .command = intern(next_string(host)),
      .program = NO_ID,
      .pid = record->pid,
      .run_id = record->run_id,
      .start_ns = MAX(record->start_ns, 0),
      .latest_ns = MAX(MAX(record->start_ns, 0), record->latest_ns),
      .period_ns = record->period_ns,
      .depth_limit = record->depth_limit,
      .cpu_ns = record->cpu_ns,
      .paused_ns = record->paused_ns,
      .is_first = record->flags & BMON_PROCESS_FIRST,
      .has_exited = record->flags & BMON_PROCESS_EXITED,
      .uses_perf_clock = record->clock == BMON_CLOCK_PERF,
      .perf_was_refused = record->flags & BMON_PROCESS_PERF_REFUSED,
      .signal_was_lost = record->flags & BMON_PROCESS_SIGNAL_LOST,
      .has_wall_time = record->flags & BMON_PROCESS_WALL,
      .is_from_outside = record->flags & BMON_PROCESS_OUTSIDE,
  };
}

Module records_module(const Records *records) {
  const BmonModule *record = &records->module;
  const char *path = (const char *)records->bytes + record->text_offset;
  const char *build_id = next_string(path);
  return (Module){
      .path = intern(*path ? path : "[unknown]"),
      .build_id = *build_id ? intern(build_id) : NULL,
      .file_size = record->file_size,
      .mtime_ns = record->mtime_ns,
      .code_hash = record->code_hash,
      .has_bare_addresses = true,
  };
}
