#include "unwind/step.h"

#include <dwarf.h>

enum { MACHINE_DEPTH = 8 };

/* Evaluates the part of DWARF expressions that compilers and glibc use in call frame rules. */
typedef struct {
  const ProcessView *view;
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
  /* The rule of a linker's stub asks where in it the frame is. */
  if (number == REGISTER_PC)
    return push(machine, machine->registers->pc + offset);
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
  case DW_OP_mul:
    *left *= right;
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
    return top && view_read(machine->view, *top, top);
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
  return machine.is_value || view_read(machine.view, *value, value);
}

static bool apply(const Machine *machine, const Rule *rule, uint64_t *value) {
  switch (rule->kind) {
  case RULE_AT_CFA:
    return view_read(machine->view, machine->cfa + rule->offset, value);
  case RULE_CFA:
    *value = machine->cfa + rule->offset;
    return true;
  case RULE_REGISTER:
    if (!register_is_known(machine->registers, rule->base))
      return false;
    *value = machine->registers->values[rule->base] + rule->offset;
    return true;
  case RULE_EXPRESSION:
    return evaluate(*machine, rule->ops, rule->op_count, value);
  default:
    return false;
  }
}

/* In an epilogue, a rule may still name the place that its register has been popped from. A copy
 * of the stack starts above that place, and the register has its caller's value already. */
static bool was_popped(const Machine *machine, const Rule *rule) {
  return rule->kind == RULE_AT_CFA &&
         machine->cfa + rule->offset < machine->registers->values[REGISTER_SP];
}

uint64_t plain_return_address(uint64_t address) {
#ifdef __aarch64__
  /* This is xpaclri, which does nothing on a processor that signs nothing. */
  register uint64_t link __asm__("x30") = address;
  __asm__("hint #7" : "+r"(link));
  return link;
#else
  return address;
#endif
}

bool step_to_caller(const ProcessView *view, const FrameRules *rules, Registers *registers) {
  Machine machine = {.view = view, .registers = registers, .is_value = true};
  if (!apply(&machine, &rules->cfa, &machine.cfa))
    return false;
  machine.is_value = false;

  Registers caller = *registers;
  register_set(&caller, REGISTER_SP, machine.cfa);
  for (const Rule *rule = rules->saved; rule < rules->saved + rules->count; rule++) {
    uint64_t value;
    if (apply(&machine, rule, &value))
      register_set(&caller, rule->number, value);
    else if (!was_popped(&machine, rule))
      register_forget(&caller, rule->number);
  }
  if (!register_is_known(&caller, rules->return_register) ||
      !register_is_known(&caller, REGISTER_SP))
    return false;
  /* A signal interrupts an instruction; a call returns behind one. */
  bool was_called = rules->role == FRAME_CALLED;
  caller.pc = plain_return_address(caller.values[rules->return_register]) - was_called;
  if (was_called && caller.values[REGISTER_SP] < registers->values[REGISTER_SP])
    return false;
  register_forget(&caller, rules->return_register);
  *registers = caller;
  return true;
}
