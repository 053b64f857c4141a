#include "losses.h"

#include "append.h"
#include "store.h"

enum { MOST_LOSSES = 16, DETAIL_SIZE = 64 };

typedef struct {
  _Atomic uint64_t key;        /* a hash of the cause and the detail; 0 in a free entry */
  _Atomic(const char *) cause; /* set once the detail is whole */
  char detail[DETAIL_SIZE];
  _Atomic uint64_t weight_ns;
  _Atomic uint32_t flags;
  atomic_bool is_being_written;
  BmonLoss *record;
} Entry;

static Entry entries[MOST_LOSSES];

/* Past the last entry, a loss goes unexplained. */
void losses_add(const char *cause, const char *detail, uint64_t weight_ns, uint32_t flags) {
  uint64_t key = bmon_hash_bytes(BMON_HASH_SEED, (const uint8_t *)cause, strlen(cause) + 1);
  key = bmon_hash_bytes(key, (const uint8_t *)detail, strlen(detail)) | 1;
  for (Entry *entry = entries; entry < entries + MOST_LOSSES; entry++) {
    uint64_t found = 0;
    if (atomic_compare_exchange_strong(&entry->key, &found, key)) {
      append(entry->detail, sizeof entry->detail, detail);
      entry->cause = cause;
    } else if (found != key) {
      continue;
    }
    entry->weight_ns += weight_ns;
    entry->flags |= flags;
    return;
  }
}

bool losses_exist(void) {
  return entries[0].key;
}

static BmonLoss *add_record(const Entry *entry, BmonRef process) {
  size_t cause_size = strlen(entry->cause) + 1, detail_size = strlen(entry->detail) + 1;
  BmonLoss *record = store_reserve(sizeof *record + cause_size + detail_size);
  if (record) {
    record->process = process;
    record->text_offset = sizeof *record;
    memcpy(record + 1, entry->cause, cause_size);
    memcpy((char *)(record + 1) + cause_size, entry->detail, detail_size);
    store_publish(record, BMON_LOSS);
  }
  return record;
}

void losses_write(BmonRef process) {
  for (Entry *entry = entries; entry < entries + MOST_LOSSES && entry->key; entry++) {
    if (!entry->cause || atomic_exchange(&entry->is_being_written, true))
      continue;
    if (!entry->record)
      entry->record = add_record(entry, process);
    if (entry->record) {
      entry->record->weight = entry->weight_ns;
      entry->record->flags = entry->flags;
    }
    entry->is_being_written = false;
  }
}

void losses_withdraw(void) {
  for (Entry *entry = entries; entry < entries + MOST_LOSSES; entry++)
    if (entry->record) {
      store_publish(entry->record, BMON_PENDING);
      entry->record = NULL;
    }
}

void losses_forget(void) {
  if (losses_exist())
    memset(entries, 0, sizeof entries);
}
