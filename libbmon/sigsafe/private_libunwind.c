/* embed_libunwind.sh has put the library's segments in place. What is left of a loader's job is to
 * make its data writable and to relocate it. No memory ever becomes executable, so this also works
 * where a policy forbids that. */
#include "private_libunwind.h"

#include "arch.h"
#include "libunwind_imports.h"

#include <link.h>
#include <linux/futex.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* The image, the start of its writable part, and its end; and what that part first holds. */
#pragma GCC visibility push(hidden)
extern char libunwind_image[], libunwind_data[], libunwind_end[];
extern const char libunwind_seed[], libunwind_seed_end[];
#pragma GCC visibility pop

/* DT_RELRSZ and DT_RELR, which glibc 2.35 does not name. */
enum { PACKED_SIZE = 35, PACKED_TABLE = 36, TAG_COUNT };

static void read_dynamic_tags(uintptr_t tags[TAG_COUNT]) {
  const ElfW(Ehdr) *elf = (const void *)libunwind_image;
  const ElfW(Phdr) *headers = (const void *)(libunwind_image + elf->e_phoff);
  for (size_t i = 0; i < elf->e_phnum; i++) {
    const ElfW(Dyn) *entry = (const void *)(libunwind_image + headers[i].p_vaddr);
    for (; headers[i].p_type == PT_DYNAMIC && entry->d_tag != DT_NULL; entry++)
      if (entry->d_tag < TAG_COUNT)
        tags[entry->d_tag] = entry->d_un.d_val;
  }
}

/* Symbol 0 stands for the image itself. Relocations of thread-local variables come out wrong, but
 * only libunwind's local API has any. */
static uintptr_t address_of(const uintptr_t *tags, size_t index) {
  const ElfW(Sym) *symbol = (const ElfW(Sym) *)(libunwind_image + tags[DT_SYMTAB]) + index;
  if (index == 0 || symbol->st_shndx != SHN_UNDEF)
    return (uintptr_t)libunwind_image + symbol->st_value;
  return libunwind_import(libunwind_image + tags[DT_STRTAB] + symbol->st_name);
}

static void relocate(const uintptr_t *tags, int table_tag, int size_tag) {
  const ElfW(Rela) *entries = (const void *)(libunwind_image + tags[table_tag]);
  for (size_t i = 0; i < tags[size_tag] / sizeof *entries; i++)
    if (ELF64_R_TYPE(entries[i].r_info) != 0)
      *(uintptr_t *)(libunwind_image + entries[i].r_offset) =
          address_of(tags, ELF64_R_SYM(entries[i].r_info)) + entries[i].r_addend;
}

/* An even entry is the address of a pointer. An odd one has a bit for each of the next 63 words. */
static void relocate_packed(const uintptr_t *tags) {
  const uint64_t *entries = (const void *)(libunwind_image + tags[PACKED_TABLE]);
  uintptr_t *words = (uintptr_t *)libunwind_image;
  for (size_t i = 0; i < tags[PACKED_SIZE] / sizeof *entries; i++) {
    bool is_bitmap = entries[i] & 1;
    if (!is_bitmap)
      words = (uintptr_t *)(libunwind_image + entries[i]);
    uint64_t bits = is_bitmap ? entries[i] >> 1 : 1;
    for (int left = is_bitmap ? 63 : 1; left > 0; left--, bits >>= 1, words++)
      if (bits & 1)
        *words += (uintptr_t)libunwind_image;
  }
}

static void load(void) {
  memcpy(libunwind_data, libunwind_seed, libunwind_seed_end - libunwind_seed);
  uintptr_t tags[TAG_COUNT] = {0};
  read_dynamic_tags(tags);
  relocate(tags, DT_RELA, DT_RELASZ);
  relocate(tags, DT_JMPREL, DT_PLTRELSZ);
  relocate_packed(tags);
}

/* The kernel adds 0 to the word, and nobody waits on it. */
static bool is_writable(uintptr_t address) {
  uintptr_t word = address & -(uintptr_t)sizeof(uint32_t);
  return SYS(futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word,
             FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) == 0;
}

/* A program that moves its code to huge pages protects it anew, so this is checked each time.
 * mprotect alone would do, but it waits for every other thread that is changing a mapping. */
static bool make_data_writable(void) {
  uintptr_t start = (uintptr_t)libunwind_data, end = (uintptr_t)libunwind_end;
  uintptr_t first_page = start & -getauxval(AT_PAGESZ);
  return (is_writable(start) && is_writable(end - 1)) ||
         SYS(mprotect, first_page, end - first_page, PROT_READ | PROT_WRITE) == 0;
}

bool with_libunwind(void (*work)(void *), void *argument) {
  static bool loaded;
  if (!make_data_writable())
    return false;
  if (!loaded)
    load();
  loaded = true;
  if (_setjmp(libunwind_escape))
    return false;
  work(argument);
  return true;
}

bool is_libunwind_data(uintptr_t address) {
  return address >= (uintptr_t)libunwind_data && address < (uintptr_t)libunwind_end;
}
