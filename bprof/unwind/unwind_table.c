#include "unwind/unwind_table.h"

#include "elf/elf_file.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

/* .eh_frame_hdr in the one encoding that linkers write. */
typedef struct {
  uint8_t version, frame_encoding, count_encoding, entry_encoding;
  int32_t frame;
  uint32_t count;
} IndexHeader;

typedef struct {
  int32_t start, description; /* from the header's address */
} IndexEntry;

struct UnwindTable {
  Module module;
  struct timespec mtime;
  Elf *elf;
  Dwarf_CFI *cfi;   /* or NULL */
  GArray *segments; /* GElf_Phdr, the executable ones */
  GHashTable *rules;
  const char *index; /* IndexEntry, sorted and perhaps unaligned */
  uint32_t index_count;
  uint64_t index_address;
};

struct UnwindTables {
  GHashTable *by_identity;
  GPtrArray *all;
};

static void free_table(void *entry) {
  UnwindTable *table = entry;
  g_hash_table_unref(table->rules);
  g_array_unref(table->segments);
  dwarf_cfi_end(table->cfi);
  elf_end(table->elf);
  g_free(table);
}

UnwindTables *unwind_tables_new(void) {
  elf_version(EV_CURRENT);
  UnwindTables *tables = g_new(UnwindTables, 1);
  tables->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  tables->all = g_ptr_array_new_with_free_func(free_table);
  return tables;
}

void unwind_tables_free(UnwindTables *tables) {
  g_hash_table_unref(tables->by_identity);
  g_ptr_array_unref(tables->all);
  g_free(tables);
}

static void read_index(UnwindTable *table, const GElf_Phdr *segment) {
  size_t size;
  const char *file = elf_rawfile(table->elf, &size);
  IndexHeader header;
  if (!file || segment->p_offset > size || size - segment->p_offset < sizeof header)
    return;
  memcpy(&header, file + segment->p_offset, sizeof header);
  if (header.version != 1 || header.frame_encoding != (DW_EH_PE_pcrel | DW_EH_PE_sdata4) ||
      header.count_encoding != DW_EH_PE_udata4 ||
      header.entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
      header.count > (size - segment->p_offset - sizeof header) / sizeof(IndexEntry))
    return;
  table->index = file + segment->p_offset + sizeof header;
  table->index_count = header.count;
  table->index_address = segment->p_vaddr;
}

static UnwindTable *load(const char *path, const struct stat *status) {
  g_autoptr(ElfFile) file = elf_file_open(path, NULL);
  int fd = file ? open(path, O_RDONLY | O_CLOEXEC) : -1;
  if (fd < 0)
    return NULL;
  UnwindTable *table = g_new(UnwindTable, 1);
  *table = (UnwindTable){.module = elf_file_describe(file),
                         .mtime = status->st_mtim,
                         .elf = elf_begin(fd, ELF_C_READ_MMAP, NULL),
                         .segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr)),
                         .rules = g_hash_table_new_full(NULL, NULL, NULL, free)};
  elf_cntl(table->elf, ELF_C_FDREAD);
  close(fd);
  table->cfi = dwarf_getcfi_elf(table->elf);
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(table->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
      g_array_append_val(table->segments, segment);
    else if (segment.p_type == PT_GNU_EH_FRAME)
      read_index(table, &segment);
  return table;
}

UnwindTable *unwind_table_open(UnwindTables *tables, const char *path, const char *identity) {
  UnwindTable *table = g_hash_table_lookup(tables->by_identity, identity);
  struct stat status;
  if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
    return table; /* deleted while in use, perhaps after we had opened it */
  if (table && memcmp(&table->mtime, &status.st_mtim, sizeof table->mtime) == 0)
    return table;
  table = load(path, &status);
  if (table)
    g_ptr_array_add(tables->all, table);
  g_hash_table_insert(tables->by_identity, g_strdup(identity), table);
  return table;
}

const Module *unwind_table_module(const UnwindTable *table) {
  return &table->module;
}

bool unwind_table_address(const UnwindTable *table, uint64_t offset, uint64_t *address) {
  for (guint i = 0; i < table->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(table->segments, GElf_Phdr, i);
    if (offset - segment->p_offset < segment->p_filesz) {
      *address = segment->p_vaddr + (offset - segment->p_offset);
      return true;
    }
  }
  return false;
}

Dwarf_Frame *unwind_table_rules(UnwindTable *table, uint64_t address) {
  Dwarf_Frame *rules = g_hash_table_lookup(table->rules, GSIZE_TO_POINTER(address));
  if (rules || dwarf_cfi_addrframe(table->cfi, address, &rules) != 0)
    return rules;
  g_hash_table_insert(table->rules, GSIZE_TO_POINTER(address), rules);
  return rules;
}

static uint64_t function_start(const UnwindTable *table, uint32_t position) {
  IndexEntry entry;
  memcpy(&entry, table->index + position * sizeof entry, sizeof entry);
  return table->index_address + entry.start;
}

bool unwind_table_function(const UnwindTable *table, uint64_t address, uint64_t *start,
                           uint64_t *end) {
  enum { LAST_FUNCTION_SIZE = 4096 }; /* a guess, as the index holds no sizes */
  uint32_t low = 0, high = table->index_count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (function_start(table, middle) <= address)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return false;
  *start = function_start(table, low - 1);
  *end = low < table->index_count ? function_start(table, low) : address + LAST_FUNCTION_SIZE;
  return true;
}
