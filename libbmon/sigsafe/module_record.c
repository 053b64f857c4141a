#include "module_record.h"

#include "append.h"
#include "private_libunwind.h"
#include "state.h"
#include "store.h"

#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/stat.h>

enum { LONGEST_BUILD_ID = 64 };

static _Atomic uint16_t numbers[MODULE_ID_COUNT];
static bool has_numbers;

static bool read_link(const char *link, char *path) {
  static const char deleted[] = " (deleted)";
  long size = SYS(readlinkat, AT_FDCWD, link, path, PATH_MAX - 1);
  path[size > 0 ? size : 0] = '\0';
  size -= (long)sizeof deleted - 1;
  if (size > 0 && memcmp(path + size, deleted, sizeof deleted) == 0)
    path[size] = '\0';
  return path[0] == '/';
}

/* The kernel knows the file of a segment whatever directory is current by now. */
static bool read_mapped_path(const Module *module, char *path) {
  uintptr_t page = getauxval(AT_PAGESZ);
  for (size_t i = 0; i < module->header_count; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    uintptr_t start = module->bias + header->p_vaddr;
    if (header->p_type != PT_LOAD)
      continue;
    char link[64] = "/proc/self/map_files/";
    append_number(link, sizeof link, start & -page, 16, 1);
    append(link, sizeof link, "-");
    append_number(link, sizeof link, (start + header->p_filesz + page - 1) & -page, 16, 1);
    if (read_link(link, path))
      return true;
  }
  return false;
}

static void find_path(const Module *module, char *path) {
  const char *name = module->name;
  bool is_program = module == modules_program();
  if (module->start == getauxval(AT_SYSINFO_EHDR))
    name = "[vdso]";
  else if (name[0] != '/' &&
           (read_mapped_path(module, path) || (is_program && read_link("/proc/self/exe", path))))
    return;
  else if (is_program)
    name = (const char *)getauxval(AT_EXECFN);
  path[0] = '\0';
  if (name[0] != '/' && name[0] != '[' && SYS(getcwd, path, PATH_MAX) > 0)
    append(path, PATH_MAX, "/");
  append(path, PATH_MAX, name);
}

static uint64_t hash_code(const Module *module) {
  uint64_t hash = BMON_HASH_SEED, size = 0;
  for (size_t i = 0; i < module->header_count; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    if (header->p_type != PT_LOAD || (header->p_flags & (PF_R | PF_W)) != PF_R)
      continue;
    size += header->p_filesz;
    if (size > BMON_HASH_LIMIT)
      return 0;
    const uint8_t zero = 0, *byte = (const uint8_t *)(module->bias + header->p_vaddr);
    for (size_t left = header->p_filesz; left > 0; left--, byte++)
      hash = bmon_hash_bytes(hash, is_libunwind_data((uintptr_t)byte) ? &zero : byte, 1);
  }
  return hash;
}

static unsigned add_record(const Module *module) {
  static char path[PATH_MAX];
  find_path(module, path);
  char build_id[2 * LONGEST_BUILD_ID + 1] = "";
  const uint8_t *bytes = NULL;
  for (size_t i = 0, size = module_build_id(module, &bytes); i < size; i++)
    append_number(build_id, sizeof build_id, bytes[i], 16, 2);

  BmonModule facts = {0};
  struct stat file = {0};
  if (!build_id[0] && SYS(newfstatat, AT_FDCWD, path, &file, 0) == 0) {
    facts.file_size = file.st_size;
    facts.mtime_ns = file.st_mtim.tv_sec * 1000000000 + file.st_mtim.tv_nsec;
    facts.code_hash = hash_code(module);
  }
  return store_add_module(&facts, path, build_id);
}

unsigned module_number(const Module *module) {
  if (!numbers[module->id] && try_lock()) {
    if (!numbers[module->id])
      numbers[module->id] = add_record(module);
    has_numbers = true;
    unlock();
  }
  return numbers[module->id];
}

unsigned known_module_number(const Module *module) {
  return numbers[module->id];
}

void modules_forget_numbers(void) {
  for (size_t id = 0; has_numbers && id < MODULE_ID_COUNT; id++)
    if (numbers[id])
      numbers[id] = 0;
  has_numbers = false;
}
