#include "unwind/unwind_step.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

enum { MACHINE_DEPTH = 8 };

/* Evaluates the part of DWARF expressions that compilers and glibc use in call frame rules. */
typedef struct {
  AddressSpace *space;
  const Registers *registers;
  uint64_t cfa;
  uint64_t stack[MACHINE_DEPTH];
  size_t depth;
  bool is_value; /* else the result is the address of the value */
} Machine;

static bool push(Machine *machine, uint64_t value) {
  if (machine->depth == MACHINE_DEPTH)
    return false;
  machine->stack[machine->depth++] = value;
  return true;
}

static bool push_register(Machine *machine, uint64_t number, uint64_t offset) {
  return register_is_known(machine->registers, number) &&
         push(machine, machine->registers->values[number] + offset);
}

static bool combine(uint8_t operation, uint64_t *left, uint64_t right) {
  switch (operation) {
  case DW_OP_plus:
    *left += right;
    return true;
  case DW_OP_minus:
    *left -= right;
    return true;
  case DW_OP_and:
    *left &= right;
    return true;
  case DW_OP_shl:
    *left <<= right & 63;
    return true;
  case DW_OP_ge:
    *left = (int64_t)*left >= (int64_t)right;
    return true;
  default:
    return false;
  }
}

static bool execute(Machine *machine, const Dwarf_Op *op) {
  if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
    return push(machine, op->atom - DW_OP_lit0);
  if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
    return push(machine, op->number);
  if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
    return push_register(machine, op->atom - DW_OP_breg0, op->number);
  uint64_t *top = machine->depth > 0 ? &machine->stack[machine->depth - 1] : NULL;
  switch (op->atom) {
  case DW_OP_call_frame_cfa:
    return push(machine, machine->cfa);
  case DW_OP_bregx:
    return push_register(machine, op->number, op->number2);
  case DW_OP_regx:
    machine->is_value = true;
    return push_register(machine, op->number, 0);
  case DW_OP_stack_value:
    machine->is_value = true;
    return true;
  case DW_OP_plus_uconst:
    return top && combine(DW_OP_plus, top, op->number);
  case DW_OP_deref:
    return top && space_read(machine->space, *top, top, sizeof *top);
  default:
    return top && machine->depth-- >= 2 && combine(op->atom, top - 1, *top);
  }
}

static bool evaluate(Machine machine, const Dwarf_Op *ops, size_t count, uint64_t *value) {
  for (size_t i = 0; i < count; i++)
    if (!execute(&machine, &ops[i]))
      return false;
  if (machine.depth == 0)
    return false;
  *value = machine.stack[machine.depth - 1];
  return machine.is_value || space_read(machine.space, *value, value, sizeof *value);
}

static bool find_cfa(Machine machine, Dwarf_Frame *rules, uint64_t *cfa) {
  Dwarf_Op *ops;
  size_t count;
  machine.is_value = true;
  return dwarf_frame_cfa(rules, &ops, &count) == 0 && evaluate(machine, ops, count, cfa);
}

static bool is_undefined(Dwarf_Frame *rules, int number) {
  Dwarf_Op room[3], *ops;
  size_t count;
  return dwarf_frame_register(rules, number, room, &ops, &count) == 0 && count == 0 && ops;
}

/* A register without a rule keeps its value. */
static void restore(Machine machine, Dwarf_Frame *rules, unsigned number, Registers *caller) {
  Dwarf_Op room[3], *ops;
  size_t count;
  uint64_t value;
  if (dwarf_frame_register(rules, number, room, &ops, &count) != 0 || count == 0)
    return;
  if (evaluate(machine, ops, count, &value))
    register_set(caller, number, value);
  else
    caller->known &= ~(UINT32_C(1) << number);
}

Step unwind_step(AddressSpace *space, const Code *code, Registers *registers) {
  Dwarf_Frame *rules = code->table ? unwind_table_rules(code->table, code->address) : NULL;
  if (!rules)
    return STEP_NO_RULES;
  bool is_signal_frame;
  int return_register = dwarf_frame_info(rules, NULL, NULL, &is_signal_frame);
  if (is_undefined(rules, return_register))
    return STEP_OUTERMOST;
  Machine machine = {.space = space, .registers = registers};
  if (!find_cfa(machine, rules, &machine.cfa))
    return STEP_FAILED;

  Registers caller = *registers;
  register_set(&caller, REGISTER_SP, machine.cfa);
  for (unsigned number = 0; number < REGISTER_COUNT; number++)
    restore(machine, rules, number, &caller);
  if (!register_is_known(&caller, return_register) || !register_is_known(&caller, REGISTER_SP))
    return STEP_FAILED;
  /* A signal interrupts an instruction; a call returns behind one. */
  caller.pc = caller.values[return_register] - !is_signal_frame;
  if (!is_signal_frame && caller.values[REGISTER_SP] < registers->values[REGISTER_SP])
    return STEP_FAILED;
  caller.known &= ~(UINT32_C(1) << return_register);
  *registers = caller;
  return STEP_DONE;
}
