#include "program.h"

#include "sigsafe/modules.h"
#include "sigsafe/spot.h"
#include "sigsafe/system.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
  int32_t function, fde;
} TableEntry;

static bool read_at(long fd, void *buffer, size_t size, size_t offset) {
  return SYS(pread64, fd, buffer, size, offset) == (long)size;
}

static bool find_eh_frame(long fd, ElfW(Shdr) * section) {
  static const char wanted[] = ".eh_frame";
  ElfW(Ehdr) elf = {0};
  ElfW(Shdr) names = {0};
  if (!read_at(fd, &elf, sizeof elf, 0) ||
      !read_at(fd, &names, sizeof names, elf.e_shoff + elf.e_shstrndx * sizeof names))
    return false;
  for (size_t i = 0; i < elf.e_shnum; i++) {
    char name[sizeof wanted] = "";
    if (read_at(fd, section, sizeof *section, elf.e_shoff + i * sizeof *section) &&
        read_at(fd, name, sizeof name, names.sh_offset + section->sh_name) &&
        memcmp(name, wanted, sizeof name) == 0)
      return true;
  }
  return false;
}

/* An FDE is a length, a CIE pointer, and the function's address relative to that field. libunwind
 * decodes the FDE in full later, so a rare other encoding can only miss. */
static size_t list_fdes(uintptr_t frames, size_t size, TableEntry *entries) {
  size_t count = 0;
  for (size_t at = 0; at + 3 * sizeof(int32_t) <= size;) {
    const int32_t *words = (const int32_t *)(frames + at);
    if (words[0] != 0 && words[1] != 0)
      entries[count++] = (TableEntry){at + 2 * sizeof *words + words[2], at};
    at += sizeof *words + (uint32_t)words[0];
  }
  return count;
}

static int by_function(const void *left, const void *right) {
  const TableEntry *a = left, *b = right;
  return (a->function > b->function) - (a->function < b->function);
}

/* `gcc -static` leaves out .eh_frame_hdr, so we make the same table. */
static void make_frame_table(Module *program) {
  for (size_t i = 0; i < program->header_count; i++)
    if (program->headers[i].p_type == PT_GNU_EH_FRAME)
      return;
  long fd = SYS(openat, AT_FDCWD, "/proc/self/exe", O_RDONLY | O_CLOEXEC);
  if (fd < 0)
    return;
  ElfW(Shdr) section = {0};
  bool found = find_eh_frame(fd, &section);
  SYS(close, fd);
  uintptr_t frames = program->bias + section.sh_addr;
  if (!found || !module_holds(program, frames, section.sh_size, PF_R))
    return;
  TableEntry *entries =
      mmap(NULL, 2 * section.sh_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (entries == MAP_FAILED)
    return;
  size_t count = list_fdes(frames, section.sh_size, entries);
  qsort(entries, count, sizeof *entries, by_function);
  program->made_table = (FrameTable){frames, (uintptr_t)entries, count};
}

static void note_libc(const Module *libc) {
  if (libc)
    libc_code = (LibcCode){libc->start, libc->end, (uintptr_t)syscall};
}

static int note_module(struct dl_phdr_info *info, size_t size, void *argument) {
  Module **program = argument;
  Module module = {
      .bias = info->dlpi_addr, .headers = info->dlpi_phdr, .header_count = info->dlpi_phnum};
  if (!*program)
    *program = modules_add_resident(info);
  else if (module_holds(&module, (uintptr_t)gnu_get_libc_version(), 1, 0))
    note_libc(modules_add_resident(info));
  else if (module_holds(&module, getauxval(AT_SYSINFO_EHDR), 1, 0) ||
           module_holds(&module, getauxval(AT_BASE), 1, 0) ||
           module_holds(&module, (uintptr_t)note_module, 1, 0))
    modules_add_resident(info);
  return 0;
}

void program_find_modules(void) {
  Module *program = NULL;
  dl_iterate_phdr(note_module, &program);
  if (program)
    make_frame_table(program);
}
