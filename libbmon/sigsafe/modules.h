/* The executable and its libraries, found without the dynamic linker's lock. */
#ifndef BMON_SIGSAFE_MODULES_H
#define BMON_SIGSAFE_MODULES_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>

enum { MODULE_ID_BITS = 12, MODULE_ID_COUNT = 1 << MODULE_ID_BITS, MOST_RESIDENTS = 5 };

/* A sorted array of {function, FDE} pairs, as 32-bit offsets from `base`. */
typedef struct {
  uintptr_t base, entries;
  size_t count;
} FrameTable;

typedef struct {
  uintptr_t start, end, bias;
  uintptr_t code_start, code_end; /* of a resident: one executable segment */
  const ElfW(Phdr) * headers;
  size_t header_count;
  const char *name;
  unsigned id;           /* one for each build of a file, wherever and however often it is loaded */
  FrameTable made_table; /* for a program linked without .eh_frame_hdr */
} Module;

/* At start: a module that is never unloaded, and so needs no look-up. The first is the program. */
Module *modules_add_resident(const struct dl_phdr_info *info);
const Module *modules_program(void);

static inline bool module_is_resident(const Module *module) {
  return module->id <= MOST_RESIDENTS;
}

/* The module at `address`, or NULL. The result may be `scratch`. */
const Module *module_at(uintptr_t address, Module *scratch);

/* Whether there is one. Unlike module_at, it is safe while another thread unloads that module. */
bool module_is_at(uintptr_t address);

/* The libraries that one thread has met lately, each with a word of its build id. */
enum { RECENT_MODULE_COUNT = 4 };
typedef struct {
  struct {
    Module module;
    const void *link_map, *id_place;
    uint64_t id_word;
  } entries[RECENT_MODULE_COUNT];
  unsigned oldest;
} RecentModules;

/* The same as module_at, but quick for such a library. The result lasts until the next call. */
const Module *module_at_recent(RecentModules *recent, uintptr_t address, Module *scratch);

/* Whether these bytes lie in one loaded segment that has all of the PF_ `flags`. */
bool module_holds(const Module *module, uintptr_t address, size_t size, unsigned flags);

/* Returns the size of the build id, or 0. */
size_t module_build_id(const Module *module, const uint8_t **bytes);

#endif
