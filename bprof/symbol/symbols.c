#include "symbol/symbols.h"

#include "base/sort.h"
#include "symbol/demangle.h"
#include "symbol/labels.h"
#include "symbol/plt.h"

#include <stdlib.h>

struct Symbols {
  GArray *all; /* Symbol, by start, the best alias last */
  RangeMap *map;
  GHashTable *by_name; /* to a GPtrArray of Symbol; made on first use */
  GHashTable *exports; /* from a name to its function's start; made on first use */
  bool is_complete;
};

/* Labels in assembly have no type. Those that begin with $ mark the instruction set on Arm. */
static bool names_code(const GElf_Sym *entry, const char *name) {
  int type = GELF_ST_TYPE(entry->st_info);
  if (!name || !*name || entry->st_shndx == SHN_UNDEF || entry->st_shndx == SHN_ABS)
    return false;
  return type == STT_FUNC || type == STT_GNU_IFUNC ||
         (type == STT_NOTYPE && *name != '$' && !g_str_has_prefix(name, ".L"));
}

static uint64_t section_end(Elf *elf, size_t index) {
  GElf_Shdr header;
  return gelf_getshdr(elf_getscn(elf, index), &header) ? header.sh_addr + header.sh_size : 0;
}

static bool read_table(Symbols *symbols, const ElfFile *file, const char *section_name) {
  Elf_Scn *section = file ? elf_section_named(file->elf, section_name) : NULL;
  GElf_Shdr header;
  if (!section || !gelf_getshdr(section, &header))
    return false;
  Elf_Data *data = elf_getdata(section, NULL);
  GElf_Sym entry;
  for (int i = 0; gelf_getsym(data, i, &entry); i++) {
    const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);
    if (!names_code(&entry, name) || !elf_file_holds_code(file, entry.st_value))
      continue;
    Symbol symbol = {
        .name = name,
        .start = entry.st_value,
        .end =
            entry.st_size ? entry.st_value + entry.st_size : section_end(file->elf, entry.st_shndx),
        .is_sized = entry.st_size > 0,
        .is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL,
        .is_typed = GELF_ST_TYPE(entry.st_info) != STT_NOTYPE,
        .is_resolver = GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC,
        .is_weak = GELF_ST_BIND(entry.st_info) == STB_WEAK,
    };
    symbols->is_complete |= symbol.is_local && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT;
    g_array_append_val(symbols->all, symbol);
  }
  return true;
}

/* Greater for the alias that a programmer would write: `read` rather than `__libc_read`. */
static int compare_aliases(const void *first, const void *second) {
  const Symbol *a = first, *b = second;
  if (a->is_local != b->is_local)
    return b->is_local - a->is_local;
  int order = (int)strspn(b->name, "_") - (int)strspn(a->name, "_");
  if (order == 0)
    order = (int)strcspn(b->name, "@") - (int)strcspn(a->name, "@");
  return order ? order : strcmp(b->name, a->name);
}

static void sort_symbols(Symbols *symbols) {
  sort_by_address(symbols->all, offsetof(Symbol, start));
  for (guint i = 0, count; i < symbols->all->len; i += count) {
    const Symbol *first;
    Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
    count = symbols_sharing_start(symbols, symbol, &first);
    if (count > 1)
      qsort(symbol, count, sizeof *symbol, compare_aliases);
  }
}

/* A symbol with no size reaches to the next one, if no stripped function can lie between them. */
static void end_unsized_symbols(Symbols *symbols) {
  uint64_t next_start = UINT64_MAX;
  for (guint i = symbols->all->len; i-- > 0;) {
    Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
    if (i + 1 < symbols->all->len && symbol[1].start > symbol->start)
      next_start = symbol[1].start;
    if (!symbol->is_sized)
      symbol->end = symbols->is_complete ? MIN(symbol->end, next_start) : symbol->start;
  }
}

static void extend_over_labels(Symbols *symbols) {
  Symbol *function = NULL;
  for (guint i = 0; i < symbols->all->len; i++) {
    Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
    if (!symbol->is_label)
      function = symbol;
    else if (function)
      function->end = symbol->end;
  }
}

static void map_symbols(Symbols *symbols, bool is_sized) {
  for (guint i = 0; i < symbols->all->len; i++) {
    const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
    if (symbol->is_sized == is_sized && !symbol->is_label)
      range_map_add(symbols->map, symbol->start, symbol->end, i);
  }
}

Symbols *symbols_read(const ElfFile *file, const ElfFile *debug_file) {
  Symbols *symbols = g_new0(Symbols, 1);
  symbols->all = g_array_new(FALSE, FALSE, sizeof(Symbol));
  symbols->map = range_map_new();
  if (!read_table(symbols, debug_file, ".symtab") && !read_table(symbols, file, ".symtab"))
    read_table(symbols, file, ".dynsym");
  plt_add_symbols(file, symbols->all);
  sort_symbols(symbols);
  end_unsized_symbols(symbols);
  mark_labels(file, symbols->all);
  extend_over_labels(symbols);
  map_symbols(symbols, false);
  map_symbols(symbols, true);
  return symbols;
}

void symbols_free(Symbols *symbols) {
  g_clear_pointer(&symbols->by_name, g_hash_table_unref);
  g_clear_pointer(&symbols->exports, g_hash_table_unref);
  range_map_free(symbols->map);
  g_array_unref(symbols->all);
  g_free(symbols);
}

const Symbol *symbols_at(Symbols *symbols, uint64_t address) {
  uint32_t index;
  return range_map_find(symbols->map, address, &index) ? &g_array_index(symbols->all, Symbol, index)
                                                       : NULL;
}

guint symbols_sharing_start(const Symbols *symbols, const Symbol *symbol, const Symbol **first) {
  const Symbol *all = (const Symbol *)symbols->all->data, *end = symbol;
  for (*first = symbol; *first > all && (*first)[-1].start == symbol->start;)
    --*first;
  while (end < all + symbols->all->len && end->start == symbol->start)
    end++;
  return end - *first;
}

/* Takes `name`, which may be NULL. */
static void index_name(GHashTable *by_name, char *name, Symbol *symbol) {
  if (!name)
    return;
  GPtrArray *bearers = g_hash_table_lookup(by_name, name);
  if (bearers) {
    g_free(name);
  } else {
    bearers = g_ptr_array_new();
    g_hash_table_insert(by_name, name, bearers);
  }
  g_ptr_array_add(bearers, symbol);
}

const GPtrArray *symbols_named(Symbols *symbols, const char *name) {
  if (!symbols->by_name) {
    symbols->by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < symbols->all->len; i++) {
      Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
      char *plain = symbol_function_name(symbol->name);
      index_name(symbols->by_name, demangle(plain, WITH_PARAMETERS), symbol);
      index_name(symbols->by_name, demangle(plain, WITHOUT_PARAMETERS), symbol);
      index_name(symbols->by_name, plain, symbol);
    }
  }
  g_autofree char *plain = symbol_function_name(name);
  return g_hash_table_lookup(symbols->by_name, plain);
}

static guint hash_unversioned(const void *name) {
  guint hash = 0;
  for (const char *letter = name; *letter && *letter != '@'; letter++)
    hash = hash * 33 + *letter;
  return hash;
}

static gboolean equal_unversioned(const void *first, const void *second) {
  size_t length = strcspn(first, "@");
  return strcspn(second, "@") == length && memcmp(first, second, length) == 0;
}

/* Of a name with several versions, a new program gets the one with two @. */
uint64_t symbols_export(Symbols *symbols, const char *name) {
  bool is_new = !symbols->exports;
  if (is_new)
    symbols->exports = g_hash_table_new(hash_unversioned, equal_unversioned);
  for (guint i = 0; is_new && i < symbols->all->len; i++) {
    const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
    if (symbol->is_local || symbol->is_resolver)
      continue;
    const char *version = strchrnul(symbol->name, '@');
    if (!*version || version[1] == '@')
      g_hash_table_insert(symbols->exports, (void *)symbol->name, GSIZE_TO_POINTER(symbol->start));
  }
  return GPOINTER_TO_SIZE(g_hash_table_lookup(symbols->exports, name));
}

bool symbols_are_complete(const Symbols *symbols) {
  return symbols->is_complete;
}
