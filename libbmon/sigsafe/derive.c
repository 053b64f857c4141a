/* Unwinds one frame on symbolic values. Each register starts as a tag of its own, and each load
 * from a tagged address yields a new tag, so the registers that come out spell the rule. */
#include "derive.h"

#include "private_libunwind.h"
#include "signed_returns.h"
#include "warn.h"

#pragma GCC visibility push(hidden)
#include <libunwind.h>

/* libunwind exports this for its own ptrace library, and declares it in no public header. */
#define unw_search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
int unw_search_unwind_table(unw_addr_space_t space, unw_word_t ip, unw_dyn_info_t *table,
                            unw_proc_info_t *info, int need_unwind_info, void *argument);
#pragma GCC visibility pop

#if defined(__aarch64__) && UNW_VERSION < UNW_VERSION_CODE(1, 7)
enum { REFUSES_SIGNING_MARKS = true };
#else
enum { REFUSES_SIGNING_MARKS = false };
#endif

enum { TAG_SHIFT = 36, FIRST_LOAD = 64, MOST_LOADS = 32, TAG_COUNT = FIRST_LOAD + MOST_LOADS };
static const uint64_t SYMBOLS = UINT64_C(1) << 62; /* no address comes near */

typedef struct {
  const Module *module;
  uintptr_t address;
  FrameInstructions instructions; /* known only where REFUSES_SIGNING_MARKS */
  size_t load_count;
  uint64_t loads[MOST_LOADS]; /* where each came from */
  Rule rule;
} Probe;

static unw_cursor_t cursor;

static uint64_t symbol(uint64_t tag) {
  return SYMBOLS + (tag << TAG_SHIFT) + (UINT64_C(1) << (TAG_SHIFT - 1));
}

/* TAG_COUNT or more for a value that is no symbol. */
static uint64_t tag_of(uint64_t value) {
  return (value - SYMBOLS) >> TAG_SHIFT;
}

static bool is_readable(const Module *module, uintptr_t address) {
  return module_holds(module, address, sizeof(unw_word_t), PF_R) ||
         address - module->made_table.entries < module->made_table.count * 2 * sizeof(int32_t);
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int write,
                         void *argument) {
  Probe *probe = argument;
  if (write)
    return -UNW_EINVAL;
  if (tag_of(address) < TAG_COUNT && probe->load_count < MOST_LOADS) {
    *value = symbol(FIRST_LOAD + probe->load_count);
    probe->loads[probe->load_count++] = address;
    return 0;
  }
  if (!is_readable(probe->module, address))
    return -UNW_EINVAL;
  memcpy(value, (const void *)address, sizeof *value);
  if (REFUSES_SIGNING_MARKS)
    hide_signing_marks(&probe->instructions, (const uint8_t *)address, (uint8_t *)value);
  return 0;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int write, void *argument) {
  const Probe *probe = argument;
  if (write || number < 0 || number > REGISTER_COUNT)
    return -UNW_EBADREG;
  *value = number == REGISTER_COUNT ? probe->address : symbol(number);
  return 0;
}

static FrameTable find_table(const Module *module) {
  /* Version 1, a 4-byte pointer, a 4-byte count and 4-byte offsets: what every linker writes. */
  static const uint8_t layout[] = {1, 0x1b, 0x03, 0x3b};
  for (size_t i = 0; i < module->header_count; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    const uint32_t *words = (const uint32_t *)(module->bias + header->p_vaddr);
    if (header->p_type == PT_GNU_EH_FRAME && header->p_memsz >= 3 * sizeof *words &&
        memcmp(words, layout, sizeof layout) == 0)
      return (FrameTable){(uintptr_t)words, (uintptr_t)(words + 3), words[2]};
  }
  return module->made_table;
}

/* In the releases that need this, the private record begins with the bounds of the CIE's
 * instructions, and then of the FDE's. */
static void note_instructions(Probe *probe, const unw_proc_info_t *info) {
  const uint8_t *const *bounds = info->unwind_info;
  if (bounds && module_holds(probe->module, (uintptr_t)bounds[2], bounds[3] - bounds[2], PF_R))
    probe->instructions = (FrameInstructions){bounds[2], bounds[2], bounds[3]};
}

static int find_procedure(unw_addr_space_t space, unw_word_t ip, unw_proc_info_t *info,
                          int need_unwind_info, void *argument) {
  Probe *probe = argument;
  FrameTable table = find_table(probe->module);
  if (table.count == 0 || ip < probe->module->start || ip >= probe->module->end)
    return -UNW_ESTOPUNWIND;
  unw_dyn_info_t search = {.start_ip = probe->module->start,
                           .end_ip = probe->module->end,
                           .format = UNW_INFO_FORMAT_REMOTE_TABLE,
                           .u.rti = {.segbase = table.base,
                                     .table_len = table.count * 2 * sizeof(int32_t) / sizeof ip,
                                     .table_data = table.entries}};
  if (unw_search_unwind_table(space, ip, &search, info, need_unwind_info, probe) < 0)
    return -UNW_ESTOPUNWIND;
  if (REFUSES_SIGNING_MARKS)
    note_instructions(probe, info);
  return 0;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *info, void *argument) {}

static int find_no_dynamic_code(unw_addr_space_t space, unw_word_t *list, void *argument) {
  return -UNW_ENOINFO;
}

static int access_no_float(unw_addr_space_t space, unw_regnum_t number, unw_fpreg_t *value,
                           int write, void *argument) {
  return -UNW_EBADREG;
}

static unw_addr_space_t create_address_space(void) {
  unw_accessors_t accessors = {.find_proc_info = find_procedure,
                               .put_unwind_info = release_procedure,
                               .get_dyn_info_list_addr = find_no_dynamic_code,
                               .access_mem = access_memory,
                               .access_reg = access_register,
                               .access_fpreg = access_no_float};
  return unw_create_addr_space(&accessors, 0);
}

static Formula formula_of(const Probe *probe, uint64_t value, uint64_t cfa) {
  uint64_t tag = tag_of(value);
  bool load = tag >= FIRST_LOAD && tag < FIRST_LOAD + probe->load_count;
  int64_t addend = load ? value - symbol(tag) : 0;
  if (load) {
    value = probe->loads[tag - FIRST_LOAD];
    tag = tag_of(value);
  }
  bool from_register = tag < REGISTER_COUNT;
  int64_t offset = value - (from_register ? symbol(tag) : cfa);
  if ((!from_register && tag != tag_of(cfa)) || offset != (int32_t)offset ||
      addend != (int16_t)addend)
    return (Formula){.base = BASE_UNKNOWN};
  return (Formula){offset, addend, from_register ? tag : BASE_CFA, load};
}

static Formula formula_of_register(const Probe *probe, int number, uint64_t cfa) {
  unw_word_t value = 0;
  if (unw_get_reg(&cursor, number, &value) < 0)
    return (Formula){.base = BASE_UNKNOWN};
  return formula_of(probe, value, cfa);
}

/* Gets each row of the function's unwind table, until it returns an error. */
static int apply_row(void *argument, void *row, size_t size, unw_word_t start, unw_word_t end) {
  Probe *probe = argument;
  if (probe->address >= end)
    return 0;
  unw_word_t cfa = 0, pc = 0;
  if (unw_apply_reg_state(&cursor, row) < 0 || unw_get_reg(&cursor, UNW_REG_IP, &pc) < 0 ||
      unw_get_reg(&cursor, UNW_REG_SP, &cfa) < 0)
    return -UNW_ESTOPUNWIND;
  if (pc == 0)
    probe->rule.kind = RULE_OUTERMOST;
  else
    probe->rule = (Rule){.cfa = formula_of(probe, cfa, 0),
                         .pc = formula_of(probe, pc, cfa),
                         .fp = formula_of_register(probe, REGISTER_FP, cfa),
                         .spare = formula_of_register(probe, REGISTER_SPARE, cfa)};
  return -UNW_ESTOPUNWIND;
}

/* unw_step is of no use here: where it cannot read the unwind data, it guesses a caller. */
static void step_symbolically(void *probe) {
  static unw_addr_space_t space;
  if (!space)
    space = create_address_space();
  if (space && unw_init_remote(&cursor, space, probe) == 0)
    unw_reg_states_iterate(&cursor, apply_row, probe);
}

Rule derive_rule(const Module *module, uintptr_t address) {
  Probe probe = {.module = module, .address = address, .rule.kind = RULE_UNKNOWN};
  if (!with_libunwind(step_symbolically, &probe))
    WARN(ABOUT_RECORDING, "libunwind cannot run in this process, so stacks are cut short");
  return probe.rule;
}
