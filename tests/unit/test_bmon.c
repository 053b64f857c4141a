#include "analyze/losses.h"
#include "base/notes.h"
#include "read/bmon.h"
#include "read/bmon_records.h"
#include "suites.h"
#include "transform/merge.h"
#include "write/exports.h"

static GString *warnings;

static void keep_note(G_GNUC_UNUSED NoteKind kind, const char *message) {
  g_string_append(warnings, message);
}

static void ignore_progress(G_GNUC_UNUSED const char *activity, G_GNUC_UNUSED double fraction) {}

static Profile *read_bytes(const char *bytes, size_t size, GError **error) {
  static const NoteListener listener = {keep_note, ignore_progress};
  warnings = warnings ? g_string_truncate(warnings, 0) : g_string_new(NULL);
  notes_listen(&listener);
  g_autoptr(Input) input = input_from_bytes("bmon.out", bytes, size);
  g_autoptr(Profile) profile = profile_new();
  return read_bmon(input, profile, error) ? g_steal_pointer(&profile) : NULL;
}

static Profile *read_file(const GString *file) {
  g_autoptr(GError) error = NULL;
  Profile *profile = read_bytes(file->str, file->len, &error);
  ck_assert_msg(profile, "%s", error ? error->message : "");
  return profile;
}

static void assert_refused(const GString *file, const char *cause) {
  g_autoptr(GError) error = NULL;
  ck_assert_ptr_null(read_bytes(file->str, file->len, &error));
  ck_assert_msg(strstr(error->message, cause), "%s", error->message);
}

static GString *written(const Profile *profile) {
  char *bytes;
  size_t size;
  FILE *out = open_memstream(&bytes, &size);
  ck_assert(write_bmon(profile, out, NULL));
  fclose(out);
  GString *file = g_string_new_len(bytes, size);
  free(bytes);
  return file;
}

/* Files are made by hand here, so that the reader is not held only to our own writer. */

static GString *new_file(void) {
  BmonHeader header = {BMON_MAGIC, BMON_VERSION, sizeof header, sizeof header};
  return g_string_new_len((const char *)&header, sizeof header);
}

static BmonRef add(GString *file, BmonKind kind, const void *fields, size_t size) {
  size_t start = file->len;
  g_string_append_len(file, fields, size);
  *(BmonRecord *)(file->str + start) = (BmonRecord){kind, size / BMON_WORD};
  ((BmonHeader *)file->str)->used = file->len;
  return start / BMON_WORD;
}

static BmonRef add_process(GString *file, BmonProcess fields) {
  struct {
    BmonProcess fields;
    char text[16];
  } record = {fields, "host\0./prog a"};
  record.fields.text_offset = sizeof fields;
  return add(file, BMON_PROCESS, &record, sizeof record);
}

static void add_module(GString *file, uint16_t number) {
  struct {
    BmonModule fields;
    char text[24];
  } record = {{.number = number, .text_offset = sizeof(BmonModule)}, ""};
  snprintf(record.text, sizeof record.text, "/bin/p%u%cab%04x", number, 0, number);
  add(file, BMON_MODULE, &record, sizeof record);
}

static BmonRef add_thread(GString *file, BmonRef process, uint32_t tid) {
  BmonThread thread = {.process = process, .tid = tid};
  memcpy(thread.name, "sixteen-letters!", sizeof thread.name);
  return add(file, BMON_THREAD, &thread, sizeof thread);
}

static BmonRef add_frame(GString *file, BmonRef caller, uint64_t module, uint64_t address) {
  BmonFrame frame = {.caller = caller, .place = module << BMON_ADDRESS_BITS | address};
  return add(file, BMON_FRAME, &frame, sizeof frame);
}

static BmonRef add_count(GString *file, BmonCount count) {
  return add(file, BMON_COUNT, &count, sizeof count);
}

/* Both strings together take at most 22 letters. */
static void add_with_text(GString *file, BmonKind kind, const void *fields, size_t size,
                          const char *first, const char *second) {
  uint64_t record[8] = {0};
  memcpy(record, fields, size);
  snprintf((char *)record + size, 24, "%s%c%s", first, 0, second);
  add(file, kind, record, size + 24);
}

static void add_metric(GString *file, uint16_t number, const char *name, uint32_t flags) {
  BmonMetric metric = {
      .number = number, .text_offset = sizeof metric, .flags = flags, .period = 2, .unsampled = 9};
  add_with_text(file, BMON_METRIC, &metric, sizeof metric, name, "count");
}

static void add_loss(GString *file, BmonLoss loss, const char *cause, const char *detail) {
  loss.text_offset = sizeof loss;
  add_with_text(file, BMON_LOSS, &loss, sizeof loss, cause, detail);
}

/* One process of 1000 ns with one thread, and no samples yet. */
static GString *simple_file(uint32_t flags, BmonRef *thread) {
  GString *file = new_file();
  BmonProcess process = {
      .flags = flags, .pid = 7, .program = 1, .period_ns = 100, .cpu_ns = 1000, .latest_ns = 5000};
  BmonRef owner = add_process(file, process);
  add_module(file, 1);
  *thread = add_thread(file, owner, 8);
  return file;
}

/* A count of running or waiting time, or a value of metric 5. */
static void add_random_count(GString *file, GRand *random, BmonCount count, bool is_wall,
                             bool is_timed) {
  static const uint32_t KINDS[] = {0,
                                   BMON_COUNT_KERNEL,
                                   BMON_COUNT_PAST_STALL,
                                   5 << BMON_COUNT_NUMBER_SHIFT,
                                   BMON_COUNT_WAITING,
                                   BMON_COUNT_WAITING | BMON_COUNT_RUNNABLE | BMON_COUNT_PAST_STALL,
                                   BMON_COUNT_WAITING | BMON_COUNT_BLOCKED |
                                       3 << BMON_COUNT_NUMBER_SHIFT};
  uint32_t kind = KINDS[g_rand_int_range(random, 0, is_wall ? 7 : 4)];
  BmonTimedCount timed = {count, g_rand_int_range(random, 0, 50), g_rand_int_range(random, 50, 99)};
  timed.count.flags = kind | g_rand_int_range(random, 0, 4) | (is_timed ? BMON_COUNT_TIMED : 0);
  timed.count.samples = g_rand_int_range(random, 1, 9);
  timed.count.weight_ns = g_rand_int_range(random, 1, 2000);
  add(file, kind >> BMON_COUNT_NUMBER_SHIFT == 5 ? BMON_VALUE : BMON_COUNT, &timed,
      is_timed ? sizeof timed : sizeof count);
}

static GString *random_file(GRand *random) {
  enum { PROCESSES = 3, THREADS = 5, FRAMES = 30, COUNTS = 40 };
  GString *file = new_file();
  BmonRef processes[PROCESSES], threads[THREADS], frames[FRAMES + 1] = {0};
  uint32_t wall = g_rand_boolean(random) ? BMON_PROCESS_WALL : 0;
  for (int i = 0; i < PROCESSES; i++)
    processes[i] = add_process(file, (BmonProcess){.flags = wall | BMON_PROCESS_EXITED,
                                                   .pid = i + 1,
                                                   .program = 1 + i % 2,
                                                   .run_id = g_rand_int(random),
                                                   .period_ns = 1000 << i,
                                                   .cpu_ns = g_rand_int_range(random, 0, 20000)});
  add_process(file, (BmonProcess){.cpu_ns = g_rand_int_range(random, 0, 3)});
  add_module(file, 1);
  add_module(file, 2);
  for (int i = 0; i < THREADS; i++)
    threads[i] = add_thread(file, processes[i % PROCESSES], i);
  for (int i = 1; i <= FRAMES; i++)
    frames[i] = add_frame(file, frames[g_rand_int_range(random, 0, i)],
                          g_rand_int_range(random, 0, 3), g_rand_int_range(random, 1, 6));
  add_metric(file, 5, "faults", g_rand_boolean(random) ? BMON_METRIC_SHOWN : 0);
  BmonSystemCall call = {.number = 3, .text_offset = sizeof call};
  add_with_text(file, BMON_SYSTEM_CALL, &call, sizeof call, "futex", "");
  add_loss(file, (BmonLoss){.process = processes[0], .flags = BMON_LOSS_REST}, "killed", "");
  add_loss(file, (BmonLoss){.metric = 5, .weight = 4}, "dropped", "ring");
  bool is_timed = g_rand_boolean(random);
  for (int i = 0; i < COUNTS; i++)
    add_random_count(file, random,
                     (BmonCount){.leaf = frames[g_rand_int_range(random, 0, FRAMES + 1)],
                                 .thread = threads[g_rand_int_range(random, 0, THREADS)]},
                     wall, is_timed);
  return file;
}

static double total(const Profile *profile, const char *name) {
  const Metric *metric = profile_metric(profile, profile_find_metric(profile, name));
  double sum = 0;
  for (Id id = 0; id < profile->traces->len; id++)
    sum += metric_value(metric, id).weight;
  return sum;
}

static char *describe_trace(const Profile *profile, Id id) {
  GString *text = g_string_new(NULL);
  const Trace *trace = profile_trace(profile, id);
  const Thread *thread = profile_thread(profile, trace->thread);
  g_string_append_printf(text, "\n%u/%u %s %d%d%d%s", thread->pid, thread->tid, thread->name,
                         trace->is_truncated, trace->is_past_stall, trace->activity,
                         trace->system_call ?: "");
  for (uint32_t i = 0; i < trace->depth; i++) {
    const Location *at = profile_location(profile, trace->locations[i]);
    const char *name = at->frame_count       ? profile_function(profile, at->frames->function)->name
                       : at->module == NO_ID ? ""
                                             : profile_module(profile, at->module)->build_id;
    g_string_append_printf(text, " %s+%lx", name, at->address);
  }
  for (Id metric = 0; metric < profile->metrics->len; metric++) {
    Value value = metric_value(profile_metric(profile, metric), id);
    g_string_append_printf(text, " %.0f/%.0f", value.weight, value.samples);
    const GArray *events = profile_metric(profile, metric)->events;
    for (guint i = 0; i < events->len; i++) {
      const Event *event = &g_array_index(events, Event, i);
      if (event->trace == id)
        g_string_append_printf(text, "(%ld-%ld:%.0f)", event->from_ns, event->to_ns,
                               event->value.weight);
    }
  }
  return g_string_free(text, FALSE);
}

static char *describe_losses(const Profile *profile, const Metric *metric) {
  GString *text = g_string_new(NULL);
  g_autoptr(GArray) rows = losses_of(profile, metric);
  for (guint i = 0; i < rows->len; i++)
    g_string_append_printf(text, " %s=%.0f", g_array_index(rows, LossRow, i).cause,
                           g_array_index(rows, LossRow, i).weight);
  return g_string_free(text, FALSE);
}

static int by_text(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

static char *describe(const Profile *profile) {
  GString *text = g_string_new(profile_shown_metric(profile)->name);
  for (Id id = 0; id < profile->metrics->len; id++) {
    g_autofree char *losses = describe_losses(profile, profile_metric(profile, id));
    g_string_append_printf(text, " %lu%s", profile_metric(profile, id)->period, losses);
  }
  for (Id id = 0; id < profile->processes->len; id++) {
    const Process *p = profile_process(profile, id);
    g_string_append_printf(text, "\n%s %s %u %u %lx %lu %lu %lu %d", p->host, p->command, p->pid,
                           p->program, p->run_id, p->cpu_ns, p->cpu_samples, p->overflow_ns,
                           p->has_exited);
  }
  g_autoptr(GPtrArray) traces = g_ptr_array_new_with_free_func(g_free);
  for (Id id = 0; id < profile->traces->len; id++)
    g_ptr_array_add(traces, describe_trace(profile, id));
  g_ptr_array_sort(traces, by_text);
  for (guint i = 0; i < traces->len; i++)
    g_string_append(text, traces->pdata[i]);
  return g_string_free(text, FALSE);
}

START_TEST(records_fill_the_model) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(BMON_PROCESS_WALL, &thread);
  BmonRef leaf = add_frame(file, add_frame(file, 0, 1, 0x10), 0, 0x20);
  for (int i = 0; i < 2; i++)
    add_count(file, (BmonCount){.leaf = leaf, .thread = thread, .samples = 3, .weight_ns = 300});
  add_count(file, (BmonCount){{0}, leaf, thread, BMON_COUNT_WAITING, 4, 4000});
  g_autoptr(Profile) profile = read_file(file);
  g_autofree char *text = describe(profile);
  ck_assert_str_eq(text, "wall 100 unknown=400 100 unknown=400\n"
                         "host ./prog a 7 0 0 1000 6 0 0\n"
                         "7/8 sixteen-letters! 002 +20 ab0001+10 0/0 4000/4\n"
                         "7/8 sixteen-letters! 010 +20 ab0001+10 600/6 600/6");
  ck_assert(profile_module(profile, 0)->is_program);
  ck_assert_int_eq(profile->duration_ns, 5000);
  ck_assert_str_eq(warnings->str, "");
}
END_TEST

START_TEST(everything_survives_a_round_trip) {
  g_autoptr(GRand) random = g_rand_new_with_seed(1994);
  for (int i = 0; i < 200; i++) {
    g_autoptr(GString) file = random_file(random);
    g_autoptr(Profile) first = read_file(file);
    g_autoptr(GString) copy = written(first);
    g_autoptr(Profile) second = read_file(copy);
    g_autofree char *before = describe(first), *after = describe(second);
    ck_assert_msg(g_str_equal(before, after), "file %d changed", i);
    ck_assert_uint_le(copy->len, file->len);
  }
}
END_TEST

START_TEST(values_are_never_taken_for_cpu_time) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(0, &thread);
  BmonCount value = {.thread = thread, .flags = 1 << BMON_COUNT_NUMBER_SHIFT, .weight_ns = 70};
  add_metric(file, 1, "faults", BMON_METRIC_SHOWN);
  add(file, BMON_VALUE, &value, sizeof value);
  add_count(file, (BmonCount){.thread = thread, .samples = 3, .weight_ns = 300});
  g_autoptr(Profile) profile = read_file(file);
  ck_assert_str_eq(profile_shown_metric(profile)->name, "faults");
  ck_assert_double_eq(total(profile, "faults"), 70);
  ck_assert_double_eq(total(profile, METRIC_CPU), 300);
  value.flags = 2 << BMON_COUNT_NUMBER_SHIFT;
  add(file, BMON_VALUE, &value, sizeof value);
  assert_refused(file, "no known metric");
}
END_TEST

START_TEST(losses_explain_no_more_and_no_less_than_is_unsampled) {
  const struct {
    uint64_t first, second;
    uint32_t flags;
    const char *losses;
  } cases[] = {{100, 200, 0, " unknown=700 b=200 a=100"},
               {100, 200, BMON_LOSS_REST, " b=900 a=100"},
               {3000, 1000, BMON_LOSS_REST, " a=750 b=250"}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GString) file = new_file();
    BmonRef process = add_process(file, (BmonProcess){.pid = 7, .cpu_ns = 1000});
    add_loss(file, (BmonLoss){.process = process, .weight = cases[i].first}, "a", "");
    add_loss(file,
             (BmonLoss){.process = process, .flags = cases[i].flags, .weight = cases[i].second},
             "b", "");
    g_autoptr(Profile) profile = read_file(file);
    g_autofree char *losses = describe_losses(profile, profile_shown_metric(profile));
    ck_assert_str_eq(losses, cases[i].losses);
  }
}
END_TEST

static Profile *part_with(uint32_t process_flags, const char *metric) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(process_flags, &thread);
  add_count(file, (BmonCount){.thread = thread, .samples = 3, .weight_ns = 300});
  add_count(file, (BmonCount){.thread = thread, .flags = BMON_COUNT_WAITING, .weight_ns = 5000});
  BmonCount value = {.thread = thread, .flags = 1 << BMON_COUNT_NUMBER_SHIFT, .weight_ns = 70};
  add_metric(file, 1, metric, 0);
  add(file, BMON_VALUE, &value, sizeof value);
  return read_file(file);
}

START_TEST(the_parts_of_a_run_merge_by_union_in_any_order) {
  g_autoptr(Profile) plain = part_with(0, "faults");
  g_autoptr(Profile) waiting = part_with(BMON_PROCESS_WALL, "misses");
  for (int order = 0; order < 2; order++) {
    g_autoptr(Profile) run = profile_new();
    merge_part(run, order ? plain : waiting, MERGE_KEEP_THREADS);
    merge_part(run, order ? waiting : plain, MERGE_KEEP_THREADS);
    g_autoptr(GString) file = written(run);
    g_autoptr(Profile) read = read_file(file);
    ck_assert_str_eq(profile_shown_metric(read)->name, METRIC_WALL);
    ck_assert_double_eq(profile_shown_metric(run)->unsampled, 1400);
    ck_assert_double_eq(total(read, METRIC_CPU), 600);
    ck_assert_double_eq(total(read, METRIC_WALL), 5600);
    ck_assert_double_eq(total(read, "faults"), 70);
    ck_assert_double_eq(total(read, "misses"), 70);
  }
}
END_TEST

START_TEST(a_sum_of_runs_claims_nothing_that_one_of_them_did_not_measure) {
  g_autoptr(Profile) plain = part_with(0, "faults");
  g_autoptr(Profile) waiting = part_with(BMON_PROCESS_WALL, "misses");
  waiting->metric = profile_find_metric(waiting, METRIC_CPU);
  g_autoptr(Profile) sum = profile_new();
  ck_assert(merge_profile(sum, waiting, MERGE_KEEP_THREADS, NULL));
  ck_assert(merge_profile(sum, plain, MERGE_KEEP_THREADS, NULL));
  g_autoptr(GString) file = written(sum);
  g_autoptr(Profile) read = read_file(file);
  ck_assert_uint_eq(read->metrics->len, 1);
  ck_assert_double_eq(total(read, METRIC_CPU), 600);
}
END_TEST

START_TEST(a_cut_gives_whole_records_or_an_error) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(BMON_PROCESS_EXITED, &thread);
  size_t start = file->len, pair = sizeof(BmonFrame) + sizeof(BmonCount);
  for (int i = 0; i < 5; i++)
    add_count(file, (BmonCount){{0}, add_frame(file, 0, 1, i), thread, 0, 1, 100});
  for (size_t size = 0; size < file->len; size++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = read_bytes(file->str, size, &error);
    size_t whole = size < start ? 0 : (size - start) / pair;
    if (whole == 0) {
      ck_assert_ptr_null(profile);
      ck_assert_ptr_nonnull(strstr(error->message, size ? "before its first sample" : "empty"));
      continue;
    }
    ck_assert_double_eq(total(profile, METRIC_CPU), 100 * whole);
    ck_assert_double_eq(profile_shown_metric(profile)->unsampled, 1000 - 100 * whole);
    ck_assert_ptr_nonnull(strstr(warnings->str, "was cut short"));
  }
}
END_TEST

START_TEST(a_live_file_gives_its_finished_records) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(0, &thread);
  BmonRef pending = add(file, BMON_PENDING, &(BmonFrame){0}, sizeof(BmonFrame));
  add_count(file, (BmonCount){{0}, add_frame(file, pending, 1, 1), thread, 0, 1, 1});
  add(file, 999, &(BmonCount){0}, sizeof(BmonCount));
  add_count(file, (BmonCount){{0}, add_frame(file, 0, 1, 2), thread, 0, 1, 20});
  BmonRef blank = add_frame(file, 0, 1, 3);
  add_count(file, (BmonCount){{0}, 0, thread, 0, 1, 300});
  memset(file->str + blank * BMON_WORD, 0, BMON_WORD);
  g_string_append(file, "spare room");
  g_autoptr(Profile) profile = read_file(file);
  ck_assert_double_eq(total(profile, METRIC_CPU), 20);
  ck_assert_str_eq(warnings->str, "");
}
END_TEST

START_TEST(a_whole_file_may_have_no_samples) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(BMON_PROCESS_EXITED, &thread);
  g_autoptr(Profile) profile = read_file(file);
  ck_assert_uint_eq(profile->traces->len, 0);
  ck_assert_double_eq(profile_shown_metric(profile)->unsampled, 1000);
}
END_TEST

START_TEST(losses_are_told) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(BMON_PROCESS_SIGNAL_LOST, &thread);
  add_count(file, (BmonCount){{0}, 0, thread, BMON_COUNT_OVERFLOW, 1, 100});
  g_autoptr(Profile) profile = read_file(file);
  ck_assert_str_eq(g_array_index(profile_shown_metric(profile)->losses, Loss, 0).cause,
                   "signal-taken");
  ck_assert_ptr_nonnull(strstr(warnings->str, "filled up"));
  ck_assert_uint_eq(profile_process(profile, 0)->overflow_ns, 100);
}
END_TEST

START_TEST(hostile_files_are_refused) {
  BmonRef thread, leaf = 0;
  g_autoptr(GString) cycle = simple_file(0, &thread);
  add_frame(cycle, cycle->len / BMON_WORD, 1, 1);
  assert_refused(cycle, "no fitting record");

  g_autoptr(GString) deep = simple_file(0, &thread);
  for (int i = 0; i < MAX_STACK_DEPTH; i++)
    leaf = add_frame(deep, leaf, 1, 1);
  g_autoptr(GString) wide = g_string_new_len(deep->str, deep->len);
  add_frame(deep, leaf, 1, 1);
  assert_refused(deep, "deeper than");
  for (int i = 0; i < 100000; i++)
    add_count(wide, (BmonCount){{0}, leaf - 2 * (i % 60000), thread, 0, 1, 1});
  assert_refused(wide, "frames in all its stacks");

  ((BmonHeader *)wide->str)->used = UINT64_C(1) << 40;
  assert_refused(wide, "limit of 2 GiB");
  ((BmonHeader *)wide->str)->version = BMON_VERSION + 1;
  assert_refused(wide, "newer bprof");
}
END_TEST

START_TEST(any_damaged_byte_gives_a_profile_or_an_error) {
  g_autoptr(GRand) random = g_rand_new_with_seed(7);
  g_autoptr(GString) file = random_file(random);
  for (size_t i = 0; i < file->len; i++) {
    char flip = (char)g_rand_int_range(random, 1, 256);
    file->str[i] ^= flip;
    g_autoptr(GError) error = NULL;
    g_autoptr(Profile) profile = read_bytes(file->str, file->len, &error);
    ck_assert(!profile != !error);
    if (profile)
      g_string_free(written(profile), TRUE);
    file->str[i] ^= flip;
  }
}
END_TEST

START_TEST(filtered_time_does_not_become_unsampled) {
  BmonRef thread;
  g_autoptr(GString) file = simple_file(0, &thread);
  add_count(file, (BmonCount){{0}, add_frame(file, 0, 1, 1), thread, 0, 9, 900});
  g_autoptr(Profile) profile = read_file(file);
  profile_add_value(profile, 0, 0, (Value){-500, -5});
  g_autoptr(GString) copy = written(profile);
  g_autoptr(Profile) filtered = read_file(copy);
  ck_assert_double_eq(total(filtered, METRIC_CPU), 400);
  ck_assert_double_eq(profile_shown_metric(filtered)->unsampled, 100);
}
END_TEST

UNIT_SUITE("bmon", records_fill_the_model, everything_survives_a_round_trip,
           values_are_never_taken_for_cpu_time,
           losses_explain_no_more_and_no_less_than_is_unsampled,
           the_parts_of_a_run_merge_by_union_in_any_order,
           a_sum_of_runs_claims_nothing_that_one_of_them_did_not_measure,
           a_cut_gives_whole_records_or_an_error, a_live_file_gives_its_finished_records,
           a_whole_file_may_have_no_samples, losses_are_told, hostile_files_are_refused,
           any_damaged_byte_gives_a_profile_or_an_error, filtered_time_does_not_become_unsampled)
