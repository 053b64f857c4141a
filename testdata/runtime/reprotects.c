/* Protects all its code anew, as a program does that has moved it to huge pages, and then runs code
 * that no sample has met. */
#include "common.h"

#include <link.h>
#include <sys/mman.h>

static int protect_module(struct dl_phdr_info *info, size_t size, void *unused) {
  for (int i = 0; i < info->dlpi_phnum && !strstr(info->dlpi_name, "vdso"); i++) {
    const ElfW(Phdr) *header = &info->dlpi_phdr[i];
    uintptr_t start = info->dlpi_addr + header->p_vaddr, page = start & -(uintptr_t)getpagesize();
    int rights = PROT_READ | (header->p_flags & PF_X ? PROT_EXEC : 0);
    if (header->p_type == PT_LOAD && !(header->p_flags & PF_W))
      CHECK(mprotect((void *)page, start + header->p_memsz - page, rights) == 0);
  }
  return 0;
}

static NOINLINE void afterwards(double ms) {
  spin(ms);
}

int main(int argc, char **argv) {
  spin(duration_ms(argc, argv));
  dl_iterate_phdr(protect_module, NULL);
  afterwards(duration_ms(argc, argv));
  puts("done");
}
