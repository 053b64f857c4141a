#include "unwind/go_runtime.h"

#include "unwind/frame_role.h"

#define PACKAGE "runtime."

/* The scheduler and the signal handler run on stacks of their own, and for no goroutine. */
static const struct {
  const char *name;
  FrameRole role;
} functions[] = {
    {"goexit", FRAME_OUTERMOST},      {"rt0_go", FRAME_OUTERMOST},
    {"mstart", FRAME_OUTERMOST},      {"mcall", FRAME_OUTERMOST},
    {"morestack", FRAME_OUTERMOST},   {"sigtramp", FRAME_OUTERMOST},
    {"sigreturn", FRAME_OUTERMOST},   {"sigreturn__sigaction", FRAME_OUTERMOST},
    {"systemstack", FRAME_SWITCHING}, {"asmcgocall", FRAME_SWITCHING},
    {"cgocallback", FRAME_SWITCHING}, {"nanotime1", FRAME_SWITCHING},
    {"walltime", FRAME_SWITCHING},    {"clone", FRAME_SWITCHING},
    {"gogo", FRAME_SWITCHING},        {"asyncPreempt", FRAME_INTERRUPTING},
};

/* The name of a function in assembly may end in its calling convention. */
static bool is_named(const char *symbol, const char *name) {
  size_t length = strlen(name);
  return strncmp(symbol, name, length) == 0 &&
         (symbol[length] == 0 || g_str_equal(symbol + length, ".abi0"));
}

static FrameRole role_of(const char *symbol) {
  if (is_named(symbol, "time.now") || is_named(symbol, "gogo"))
    return FRAME_SWITCHING;
  if (!g_str_has_prefix(symbol, PACKAGE))
    return FRAME_CALLED;
  for (size_t i = 0; i < G_N_ELEMENTS(functions); i++)
    if (is_named(symbol + strlen(PACKAGE), functions[i].name))
      return functions[i].role;
  return FRAME_CALLED;
}

RangeMap *go_runtime_roles(const ElfFile *file) {
  RangeMap *roles = range_map_new();
  Elf_Scn *section = elf_section_named(file->elf, ".symtab");
  GElf_Shdr header;
  if (!section || !gelf_getshdr(section, &header))
    return roles;
  Elf_Data *symbols = elf_getdata(section, NULL);
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
    const char *name = elf_strptr(file->elf, header.sh_link, symbol.st_name);
    FrameRole role = name ? role_of(name) : FRAME_CALLED;
    if (role != FRAME_CALLED)
      range_map_add(roles, symbol.st_value, symbol.st_value + symbol.st_size, role);
  }
  return roles;
}
