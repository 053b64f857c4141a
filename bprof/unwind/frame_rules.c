#include "unwind/frame_rules.h"

#include "bmon_format.h"
#include "elf/debug_files.h"
#include "unwind/go_runtime.h"
#include "unwind/registers.h"

#include <dwarf.h>

/* The code at a file's entry point may lack rules, as the dynamic loader's does. */
enum { ENTRY_CODE_SIZE = 64 };

struct RuleCache {
  const ElfFile *file;
  ElfFile *debug_file; /* that of a stripped file which needs .debug_frame; or NULL */
  Dwarf_CFI *eh_frame; /* or NULL */
  Dwarf *dwarf;        /* for .debug_frame, once .eh_frame has failed; or NULL */
  bool has_sought_dwarf;
  RangeMap *go_roles;
  GHashTable *by_address; /* FrameRules or NULL */
  GHashTable *distinct;   /* owns the FrameRules, of which most addresses share a few */
};

static size_t size_of(const FrameRules *rules) {
  return sizeof *rules + rules->count * sizeof(Rule);
}

static guint hash_rules(const void *rules) {
  return bmon_hash_bytes(BMON_HASH_SEED, rules, size_of(rules));
}

static gboolean rules_equal(const void *a, const void *b) {
  return size_of(a) == size_of(b) && memcmp(a, b, size_of(a)) == 0;
}

static ElfFile *find_stripped_rules(const ElfFile *file) {
  bool needs_them = elf_file_is_go(file) || !elf_section_named(file->elf, ".eh_frame");
  return needs_them && !elf_file_has_dwarf(file) ? find_debug_file(file, NULL, NULL) : NULL;
}

RuleCache *rule_cache_new(const ElfFile *file) {
  ElfFile *debug_file = find_stripped_rules(file);
  RuleCache cache = {.file = file,
                     .debug_file = debug_file,
                     .eh_frame = dwarf_getcfi_elf(file->elf),
                     .go_roles = elf_file_is_go(file)
                                     ? go_runtime_roles(debug_file ? debug_file : file)
                                     : range_map_new(),
                     .by_address = g_hash_table_new(NULL, NULL),
                     .distinct = g_hash_table_new_full(hash_rules, rules_equal, g_free, NULL)};
  return g_memdup2(&cache, sizeof cache);
}

void rule_cache_free(RuleCache *cache) {
  g_hash_table_unref(cache->distinct);
  g_hash_table_unref(cache->by_address);
  range_map_free(cache->go_roles);
  dwarf_end(cache->dwarf);
  dwarf_cfi_end(cache->eh_frame);
  g_clear_pointer(&cache->debug_file, elf_file_free);
  g_free(cache);
}

/* libdw would decompress all of a file's debug sections, and samples would be lost meanwhile. */
static Dwarf *open_debug_frame(Elf *elf) {
  Elf_Scn *wanted = elf_section_named(elf, ".debug_frame");
  if (!wanted)
    return NULL;
  GElf_Shdr header;
  for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
    if (section != wanted && gelf_getshdr(section, &header) &&
        strstr(elf_section_name(elf, &header), "debug_"))
      elf_section_hide(section);
  return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/* The caller frees it. */
static Dwarf_Frame *ask_libdw(RuleCache *cache, uint64_t address) {
  Dwarf_Frame *frame;
  if (dwarf_cfi_addrframe(cache->eh_frame, address, &frame) == 0)
    return frame;
  if (!cache->has_sought_dwarf)
    cache->dwarf = open_debug_frame((cache->debug_file ? cache->debug_file : cache->file)->elf);
  cache->has_sought_dwarf = true;
  return dwarf_cfi_addrframe(dwarf_getcfi(cache->dwarf), address, &frame) == 0 ? frame : NULL;
}

/* libdw words the simple rules as expressions too, in memory that does not last. Those that the
 * file itself words so last as long as the file's tables. */
static Rule compile(const Dwarf_Op *ops, size_t count, bool is_lasting) {
  if (count == 1 && (ops->atom == DW_OP_regx || ops->atom == DW_OP_bregx))
    return (Rule){.kind = RULE_REGISTER,
                  .base = MIN(ops->number, REGISTER_COUNT),
                  .offset = ops->atom == DW_OP_bregx ? (int64_t)ops->number2 : 0};
  if (is_lasting)
    return (Rule){.kind = RULE_EXPRESSION, .ops = ops, .op_count = count};
  if (ops->atom != DW_OP_call_frame_cfa)
    return (Rule){.kind = RULE_UNSUPPORTED};
  return (Rule){.kind = ops[count - 1].atom == DW_OP_stack_value ? RULE_CFA : RULE_AT_CFA,
                .offset = count > 1 && ops[1].atom == DW_OP_plus_uconst ? ops[1].number : 0};
}

static bool read_rules(Dwarf_Frame *frame, FrameRules *rules) {
  bool is_signal_frame;
  int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal_frame);
  Dwarf_Op room[3], *ops;
  size_t count;
  if (return_register < 0 || return_register >= REGISTER_COUNT ||
      dwarf_frame_cfa(frame, &ops, &count) != 0 || count == 0)
    return false;
  rules->cfa = compile(ops, count, true);
  rules->return_register = return_register;
  if (is_signal_frame)
    rules->role = FRAME_INTERRUPTING;
  for (int number = 0; number < REGISTER_COUNT; number++) {
    if (dwarf_frame_register(frame, number, room, &ops, &count) != 0)
      return false;
    if (count > 0) {
      rules->saved[rules->count] = compile(ops, count, ops != room);
      rules->saved[rules->count++].number = number;
    } else if (number == return_register && ops) { /* declared undefined */
      rules->role = FRAME_OUTERMOST;
    }
  }
  return true;
}

static const FrameRules *find_anew(RuleCache *cache, uint64_t address) {
  g_autofree FrameRules *rules = g_malloc0(sizeof *rules + REGISTER_COUNT * sizeof(Rule));
  uint32_t role = FRAME_CALLED;
  range_map_find(cache->go_roles, address, &role);
  rules->role = role;
  if (role != FRAME_OUTERMOST && role != FRAME_SWITCHING) {
    Dwarf_Frame *frame = ask_libdw(cache, address);
    uint64_t entry = cache->file->header.e_entry;
    bool is_entry = !frame && entry && address - entry < ENTRY_CODE_SIZE;
    bool is_read = frame && read_rules(frame, rules);
    free(frame);
    if (is_entry)
      rules->role = FRAME_OUTERMOST;
    else if (!is_read)
      return NULL;
  }
  FrameRules *kept = g_hash_table_lookup(cache->distinct, rules);
  if (!kept)
    g_hash_table_add(cache->distinct, kept = g_memdup2(rules, size_of(rules)));
  return kept;
}

const FrameRules *rule_cache_find(RuleCache *cache, uint64_t address) {
  void *key = GSIZE_TO_POINTER(address), *known;
  if (g_hash_table_lookup_extended(cache->by_address, key, NULL, &known))
    return known;
  const FrameRules *rules = elf_file_is_unchanged(cache->file) ? find_anew(cache, address) : NULL;
  g_hash_table_insert(cache->by_address, key, (void *)rules);
  return rules;
}
