#include "modules.h"

#include "../bmon_format.h"
#include "system.h"

#include <dlfcn.h>
#include <stdatomic.h>

enum { SMALLEST_PAGE = 4096 };

/* Three fields that follow each other in the private part of glibc's link_map. */
typedef struct {
  const ElfW(Phdr) * headers;
  ElfW(Addr) entry;
  ElfW(Half) header_count;
} LoaderView;

enum { SMALLEST_LINK_MAP = 1024 };

static Module residents[MOST_RESIDENTS];
static size_t resident_count, loader_view_offset;

/* By id. A fingerprint tells a library from the one that was at its address before. */
static _Atomic uint64_t fingerprints[MODULE_ID_COUNT];

bool module_holds(const Module *module, uintptr_t address, size_t size, unsigned flags) {
  for (size_t i = 0; i < module->header_count; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    if (header->p_type != PT_LOAD || (header->p_flags & flags) != flags)
      continue;
    uintptr_t start = module->bias + header->p_vaddr, end = start + header->p_memsz;
    start &= -(uintptr_t)SMALLEST_PAGE;
    end = (end + SMALLEST_PAGE - 1) & -(uintptr_t)SMALLEST_PAGE;
    if (address >= start && address < end && size <= end - address)
      return true;
  }
  return false;
}

static size_t find_build_id(const uint8_t *notes, size_t size, size_t alignment,
                            const uint8_t **bytes) {
  for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
    const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
    size_t content = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
    if (content + note->n_descsz > size)
      break;
    if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == 4 && !memcmp(note + 1, "GNU", 4)) {
      *bytes = notes + content;
      return note->n_descsz;
    }
    at = (content + note->n_descsz + alignment - 1) & -alignment;
  }
  return 0;
}

size_t module_build_id(const Module *module, const uint8_t **bytes) {
  size_t size = 0;
  for (size_t i = 0; i < module->header_count && !size; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    uintptr_t notes = module->bias + header->p_vaddr;
    if (header->p_type == PT_NOTE && module_holds(module, notes, header->p_memsz, PF_R))
      size = find_build_id((const uint8_t *)notes, header->p_memsz, header->p_align == 8 ? 8 : 4,
                           bytes);
  }
  return size;
}

/* The lowest ids are the residents'. Returns 0 once all others are taken. */
static unsigned identify(const Module *module) {
  const uint8_t *content = (const uint8_t *)module->headers;
  size_t size = module_build_id(module, &content);
  uint64_t print = bmon_hash_bytes(BMON_HASH_SEED, content,
                                   size ? size : module->header_count * sizeof *module->headers);
  print = bmon_hash_bytes(print, (const uint8_t *)module->name, strlen(module->name)) | 1;
  for (unsigned step = 0, first = mix(print) >> (64 - MODULE_ID_BITS); step < MODULE_ID_COUNT;
       step++) {
    unsigned id = (first + step) % MODULE_ID_COUNT;
    uint64_t found = fingerprints[id];
    if (id <= MOST_RESIDENTS || (found && found != print))
      continue;
    if (found || atomic_compare_exchange_strong(&fingerprints[id], &found, print) || found == print)
      return id;
  }
  return 0;
}

/* BOLT and patchelf move a library's program headers, and then only the loader knows where they
 * are. dl_iterate_phdr would tell, under a lock. So we learn from its answer where it looks. */
static void find_loader_view(const Module *known) {
  struct dl_find_object found;
  if (_dl_find_object((void *)known->code_start, &found) != 0 || !found.dlfo_link_map)
    return;
  for (size_t at = sizeof(struct link_map);
       !loader_view_offset && at + sizeof(LoaderView) <= SMALLEST_LINK_MAP; at += sizeof(void *)) {
    const LoaderView *view = (const LoaderView *)((const char *)found.dlfo_link_map + at);
    if (view->headers == known->headers && view->header_count == known->header_count)
      loader_view_offset = at;
  }
}

static LoaderView find_headers(const struct dl_find_object *found) {
  if (loader_view_offset)
    return *(const LoaderView *)((const char *)found->dlfo_link_map + loader_view_offset);
  const ElfW(Ehdr) *elf = found->dlfo_map_start;
  if (memcmp(elf->e_ident, ELFMAG, SELFMAG) != 0 ||
      elf->e_phoff + elf->e_phnum * sizeof(ElfW(Phdr)) > SMALLEST_PAGE)
    return (LoaderView){0};
  return (LoaderView){.headers = (const ElfW(Phdr) *)((const char *)elf + elf->e_phoff),
                      .header_count = elf->e_phnum};
}

Module *modules_add_resident(const struct dl_phdr_info *info) {
  if (resident_count == MOST_RESIDENTS)
    return NULL;
  Module *module = &residents[resident_count++];
  *module = (Module){.start = UINTPTR_MAX,
                     .bias = info->dlpi_addr,
                     .headers = info->dlpi_phdr,
                     .header_count = info->dlpi_phnum,
                     .name = info->dlpi_name};
  for (size_t i = 0; i < module->header_count; i++) {
    const ElfW(Phdr) *header = &module->headers[i];
    uintptr_t start = module->bias + header->p_vaddr;
    if (header->p_type == PT_LOAD && start < module->start)
      module->start = start;
    if (header->p_type == PT_LOAD && start + header->p_memsz > module->end)
      module->end = start + header->p_memsz;
    if (header->p_type == PT_LOAD && header->p_flags & PF_X) {
      module->code_start = start;
      module->code_end = start + header->p_memsz;
    }
  }
  module->id = resident_count;
  if (module == modules_program())
    find_loader_view(module);
  return module;
}

const Module *modules_program(void) {
  return &residents[0];
}

/* Another library may lie in a gap between the segments. */
static bool is_within(const Module *resident, uintptr_t address) {
  return (address >= resident->code_start && address < resident->code_end) ||
         (address >= resident->start && address < resident->end &&
          module_holds(resident, address, 1, 0));
}

static inline const Module *resident_at(uintptr_t address) {
  for (size_t i = 0; i < resident_count; i++)
    if (is_within(&residents[i], address))
      return &residents[i];
  return NULL;
}

static bool find_library(uintptr_t address, struct dl_find_object *found) {
  return _dl_find_object((void *)address, found) == 0 && found->dlfo_link_map;
}

static const Module *describe_library(const struct dl_find_object *found, Module *scratch) {
  LoaderView view = find_headers(found);
  if (!view.headers)
    return NULL;
  *scratch = (Module){.start = (uintptr_t)found->dlfo_map_start,
                      .end = (uintptr_t)found->dlfo_map_end,
                      .bias = found->dlfo_link_map->l_addr,
                      .headers = view.headers,
                      .header_count = view.header_count,
                      .name = found->dlfo_link_map->l_name};
  scratch->id = identify(scratch);
  return scratch->id ? scratch : NULL;
}

bool module_is_at(uintptr_t address) {
  struct dl_find_object found;
  return resident_at(address) || find_library(address, &found);
}

const Module *module_at(uintptr_t address, Module *scratch) {
  const Module *resident = resident_at(address);
  struct dl_find_object found;
  return resident || !find_library(address, &found) ? resident : describe_library(&found, scratch);
}

/* Another library may have taken an unloaded one's place, to the byte. Whichever is there, its
 * first page can be read, and only the same build has the same id in it. */
const Module *module_at_recent(RecentModules *recent, uintptr_t address, Module *scratch) {
  const Module *module = resident_at(address);
  struct dl_find_object found;
  if (module || !find_library(address, &found))
    return module;
  for (__auto_type entry = recent->entries; entry < recent->entries + RECENT_MODULE_COUNT; entry++)
    if (entry->link_map == found.dlfo_link_map &&
        entry->module.start == (uintptr_t)found.dlfo_map_start &&
        entry->module.name == found.dlfo_link_map->l_name &&
        memcmp(entry->id_place, &entry->id_word, sizeof entry->id_word) == 0)
      return &entry->module;
  const uint8_t *id = NULL;
  module = describe_library(&found, scratch);
  if (!module || module_build_id(module, &id) < sizeof(uint64_t) ||
      (uintptr_t)id + sizeof(uint64_t) - module->start > SMALLEST_PAGE ||
      (uintptr_t)module->headers - module->start > SMALLEST_PAGE)
    return module;
  __auto_type entry = &recent->entries[recent->oldest++ % RECENT_MODULE_COUNT];
  entry->module = *module;
  entry->link_map = found.dlfo_link_map;
  entry->id_place = id;
  memcpy(&entry->id_word, id, sizeof entry->id_word);
  return module;
}
