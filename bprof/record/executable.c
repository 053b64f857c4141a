#include "record/executable.h"

#include "bmon_format.h"
#include "elf/elf_file.h"

#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

static bool gains_privileges(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0)
    return false;
  return ((status.st_mode & S_ISUID) && status.st_uid != getuid()) ||
         ((status.st_mode & S_ISGID) && status.st_gid != getgid()) ||
         (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

static bool names_a_loader(const ElfFile *file) {
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
    if (segment.p_type == PT_INTERP)
      return true;
  return false;
}

/* The loader itself names none, and preloads when it is run as a command. */
static bool is_loader(const ElfFile *file) {
  return elf_section_named(file->elf, ".gnu.version_d") != NULL;
}

/* Symbols may be stripped, but libbmon needs the name of this variable. */
static bool holds_libbmon(const ElfFile *file) {
  DwarfCursor constants = elf_section_bytes(file->elf, elf_section_named(file->elf, ".rodata"));
  return constants.left > 0 &&
         memmem(constants.next, constants.left, BMON_ENV_COLLECT, strlen(BMON_ENV_COLLECT));
}

ExecutableKind executable_kind(const char *command) {
  g_autofree char *path = g_find_program_in_path(command);
  if (path && gains_privileges(path))
    return EXECUTABLE_PRIVILEGED;
  g_autoptr(ElfFile) file = path ? elf_file_open(path, NULL) : NULL;
  if (!file)
    return EXECUTABLE_ORDINARY;
  if (file->header.e_ident[EI_CLASS] != ELFCLASS64)
    return EXECUTABLE_32_BIT;
  if (elf_file_is_go(file))
    return EXECUTABLE_GO;
  if (names_a_loader(file) || is_loader(file))
    return EXECUTABLE_ORDINARY;
  return holds_libbmon(file) ? EXECUTABLE_STATIC_WITH_BMON : EXECUTABLE_STATIC;
}
