/* Warns, as a program starts, of allocations that the wrappers will not see. */
#include "../runtime.h"
#include "../sigsafe/modules.h"
#include "../sigsafe/warn.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

/* The loader has made these addresses absolute, except in the vDSO. */
static bool imports_own_interface(const struct dl_phdr_info *info) {
  static const char *const NAMES[] = {"mallocx", "tc_malloc"};
  const ElfW(Dyn) *entry = NULL;
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
      entry = (const ElfW(Dyn) *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
  uintptr_t strings = 0, size = 0;
  for (; entry && entry->d_tag != DT_NULL; entry++) {
    strings = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : strings;
    size = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : size;
  }
  Module module = {
      .bias = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
  for (size_t i = 0; i < sizeof NAMES / sizeof *NAMES && module_holds(&module, strings, size, PF_R);
       i++) {
    if (!strings || !memmem((const void *)strings, size, NAMES[i], strlen(NAMES[i]) + 1))
      continue;
    uintptr_t function = (uintptr_t)dlsym(RTLD_DEFAULT, NAMES[i]);
    dlerror();
    if (function && !module_holds(&module, function, 1, PF_X))
      return true;
  }
  return false;
}

static int check_module(struct dl_phdr_info *info, size_t size, void *unused) {
  if (imports_own_interface(info))
    WARN(ABOUT_HEAP, *info->dlpi_name ? info->dlpi_name : program_invocation_short_name,
         " calls mallocx or tc_malloc, which --heap cannot see, so those blocks are missing; build "
         "it to use malloc");
  return 0;
}

/* In a program at a fixed address, a function's address may be that of the program's own stub. */
static bool is_defined_by_program(const char *name) {
  Dl_info info;
  const ElfW(Sym) *symbol = NULL;
  void *function = dlsym(RTLD_DEFAULT, name);
  return module_holds(modules_program(), (uintptr_t)function, 1, PF_X) &&
         dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
         symbol->st_shndx != SHN_UNDEF;
}

__attribute__((constructor)) static void check_allocator(void) {
  if (!runtime_start())
    return;
  if (is_defined_by_program("malloc"))
    WARN(ABOUT_HEAP, program_invocation_short_name,
         " has a malloc of its own, which --heap cannot see into; link it with libc's, or with the "
         "allocator as a shared library");
  dl_iterate_phdr(check_module, NULL);
}
