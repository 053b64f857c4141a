/* An open executable, shared library or debug file, of any architecture. */
#ifndef BPROF_ELF_ELF_FILE_H
#define BPROF_ELF_ELF_FILE_H

#include "elf/cursor.h"
#include "elf/range_map.h"
#include "model/module.h"

#include <gelf.h>

typedef struct {
  char *path;
  int descriptor;
  Elf *elf;
  GElf_Ehdr header;
  uint64_t size;
  int64_t mtime_ns;
  const char *build_id; /* interned hex, or NULL */
  RangeMap *code;       /* the addresses of executable sections */
  GArray *loaded;       /* private: the parts of the file that have addresses */
} ElfFile;

/* Opens nothing but a regular file, so no path can make it wait. */
ElfFile *elf_file_open(const char *path, GError **error);
void elf_file_free(ElfFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ElfFile, elf_file_free)

/* The file's path and identity, with strings interned. */
Module elf_file_describe(const ElfFile *file);

/* False once the open file has been overwritten in place. Reading it may then kill us. */
bool elf_file_is_unchanged(const ElfFile *file);

bool elf_file_is_go(const ElfFile *file);

/* Converts an offset into the file that lies in an executable segment. */
bool elf_file_code_address(const ElfFile *file, uint64_t offset, uint64_t *address);

static inline bool elf_file_holds_code(const ElfFile *file, uint64_t address) {
  return range_map_find(file->code, address, NULL);
}

/* The code or data that is loaded at an address, up to the end of its section. Empty if the file
 * does not hold it, as a separate debug file does not. */
DwarfCursor elf_file_bytes(const ElfFile *file, uint64_t address);

/* Where the executable sections start and end, and where the executable segments end. */
typedef struct {
  uint64_t start, section_end, segment_end; /* the ends are 0 if there are none */
} CodeBounds;
CodeBounds elf_file_code_bounds(const ElfFile *file);

/* Adds the address of each function in the full symbol table to a set of pointer-sized keys. */
void elf_file_add_function_starts(const ElfFile *file, GHashTable *starts);

/* A section that has contents, or NULL. ".debug_x" finds ".zdebug_x" too. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);

/* Takes its contents away, in memory only: libdw unpacks every section that it knows by name,
 * needed or not. The section may be NULL. */
void elf_section_hide(Elf_Scn *section);

/* Never NULL. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);

/* Empty for a NULL section. */
DwarfCursor elf_section_bytes(Elf *elf, Elf_Scn *section);

/* Interned lower-case hex. */
const char *intern_hex(const void *bytes, size_t size);

#endif
