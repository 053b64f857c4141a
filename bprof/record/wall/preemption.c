#include "record/wall/preemption.h"

#include "read/bmon_files.h"
#include "read/bmon_records.h"
#include "record/wall/ledger.h"

typedef struct {
  BmonCount count; /* as last seen */
  uint64_t growth_ns;
  double preempted_ns;
} Stack;

typedef struct {
  pid_t tid;
  double growth_ns;
  double preempted_ns;
} Runner;

struct Preemption {
  char *path;
  GHashTable *stacks; /* by their record's offset */
  uint64_t end;
};

Preemption *preemption_new(const char *path) {
  Preemption *preemption = g_new0(Preemption, 1);
  preemption->path = g_strdup(path);
  preemption->stacks = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  return preemption;
}

void preemption_free(Preemption *preemption) {
  g_hash_table_unref(preemption->stacks);
  g_free(preemption->path);
  g_free(preemption);
}

static Stack *update_stack(Preemption *preemption, const Records *records) {
  void *key = GSIZE_TO_POINTER(records->offset);
  Stack *stack = g_hash_table_lookup(preemption->stacks, key);
  if (!stack)
    g_hash_table_insert(preemption->stacks, key, stack = g_new0(Stack, 1));
  stack->growth_ns = records->count.weight_ns - stack->count.weight_ns;
  stack->count = records->count;
  return stack;
}

static Runner *runner_of(GHashTable *runners, const Stack *stack) {
  return g_hash_table_lookup(runners, GUINT_TO_POINTER(stack->count.thread));
}

/* Fills `runners`, by the reference to their record, and `grown` with stacks. */
static void find_growth(Preemption *preemption, GHashTable *runners, GPtrArray *grown) {
  g_autoptr(Input) input = open_live_file(preemption->path, NULL);
  Records records;
  if (!input || !records_start(&records, input, NULL))
    return;
  while (records_next(&records, NULL)) {
    if (records.record.kind == BMON_THREAD) {
      g_hash_table_insert(runners, GSIZE_TO_POINTER(records.offset / BMON_WORD),
                          g_memdup2(&(Runner){.tid = records.thread.tid}, sizeof(Runner)));
    } else if (records.record.kind == BMON_COUNT) {
      Stack *stack = update_stack(preemption, &records);
      Runner *runner = stack->growth_ns > 0 ? runner_of(runners, stack) : NULL;
      if (runner) {
        runner->growth_ns += stack->growth_ns;
        g_ptr_array_add(grown, stack);
      }
    }
  }
  preemption->end = records.offset;
}

void preemption_share(Preemption *preemption, GHashTable *ledgers) {
  g_autoptr(GHashTable) runners = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autoptr(GPtrArray) grown = g_ptr_array_new();
  find_growth(preemption, runners, grown);
  for (guint i = 0; i < grown->len; i++) {
    Stack *stack = grown->pdata[i];
    Runner *runner = runner_of(runners, stack);
    Ledger *ledger = g_hash_table_lookup(ledgers, GINT_TO_POINTER(runner->tid));
    if (ledger)
      runner->preempted_ns += ledger_take_preemption(ledger);
    stack->preempted_ns += runner->preempted_ns * stack->growth_ns / runner->growth_ns;
  }
}

static void append_waiting_counts(const Preemption *preemption, GString *file) {
  const Stack *stack;
  GHashTableIter iterator;
  for (g_hash_table_iter_init(&iterator, preemption->stacks);
       g_hash_table_iter_next(&iterator, NULL, (void **)&stack);) {
    BmonCount count = stack->count;
    count.record.words = sizeof count / BMON_WORD;
    count.flags |= BMON_COUNT_WAITING;
    count.samples = 0;
    count.weight_ns = (uint64_t)stack->preempted_ns;
    g_string_append_len(file, (const char *)&count, sizeof count);
  }
}

Input *preemption_extend_file(const Preemption *preemption, GError **error) {
  g_autoptr(Input) input = open_live_file(preemption->path, error);
  size_t size;
  const uint8_t *bytes = input ? input_peek(input, preemption->end, &size, error) : NULL;
  if (!bytes)
    return NULL;
  g_autoptr(GString) file = g_string_new_len((const char *)bytes, MIN(size, preemption->end));
  if (file->len >= sizeof(BmonHeader)) {
    append_waiting_counts(preemption, file);
    ((BmonHeader *)file->str)->used = file->len;
  }
  return input_from_bytes(preemption->path, file->str, file->len);
}
