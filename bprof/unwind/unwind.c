#include "unwind/unwind.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

enum { BLOCK_SIZE = 4096, BLOCK_COUNT = 8, PROC_PATH_SIZE = 80 };

typedef struct {
  uint64_t start, look;
  uint8_t bytes[BLOCK_SIZE];
} Block;

/* Each walk is a new look: what was read before it may have changed. */
struct AddressSpace {
  UnwindTables *tables;
  pid_t tid;
  uint64_t look, mappings_look;
  /* A mapping's checked_look is the last in which it was known to be there; 0 before its use. */
  GArray *mappings;
  Block blocks[BLOCK_COUNT];
};

AddressSpace *space_new(UnwindTables *tables) {
  AddressSpace *space = g_new0(AddressSpace, 1);
  space->tables = tables;
  space->mappings = mappings_new();
  return space;
}

void space_free(AddressSpace *space) {
  g_array_unref(space->mappings);
  g_free(space);
}

/* Reads the mappings again, unless this look has done so already; then it is false. */
static bool refresh(AddressSpace *space) {
  if (space->mappings_look == space->look)
    return false;
  space->mappings_look = space->look;
  g_array_set_size(space->mappings, 0);
  mappings_read(space->mappings, space->tid);
  return true;
}

static bool read_word(void *data, uint64_t address, uint64_t *word) {
  AddressSpace *space = data;
  size_t skip = address % BLOCK_SIZE;
  if (skip > BLOCK_SIZE - sizeof *word)
    return read_memory_of(space->tid, address, word, sizeof *word);
  uint64_t start = address - skip;
  Block *block = &space->blocks[start / BLOCK_SIZE % BLOCK_COUNT];
  if (block->start != start || block->look != space->look) {
    block->start = start;
    block->look = read_memory_of(space->tid, start, block->bytes, BLOCK_SIZE) ? space->look : 0;
    if (block->look == 0)
      return false;
  }
  memcpy(word, block->bytes + skip, sizeof *word);
  return true;
}

/* A library may have been closed and another loaded in its place. This costs far less than reading
 * all the mappings. */
static bool is_still_there(const AddressSpace *space, const Mapping *mapping) {
  if (mapping->checked_look == space->look || space->mappings_look == space->look ||
      mapping->path[0] != '/')
    return true;
  char link[PROC_PATH_SIZE], target[PATH_MAX];
  snprintf(link, sizeof link, "/proc/%d/map_files/%" PRIx64 "-%" PRIx64, space->tid, mapping->start,
           mapping->end);
  ssize_t length = readlink(link, target, sizeof target);
  return length == (ssize_t)strlen(mapping->path) && memcmp(target, mapping->path, length) == 0;
}

static const Mapping *find_mapping(void *data, uint64_t address) {
  AddressSpace *space = data;
  Mapping *mapping = mappings_find(space->mappings, address);
  if (mapping && !is_still_there(space, mapping)) {
    refresh(space);
    mapping = mappings_find(space->mappings, address);
  }
  if (!mapping)
    return NULL;
  if (mapping->checked_look == 0)
    mapping->file = code_file_open(space->tables, space->tid, mapping, 0);
  mapping->checked_look = space->look;
  return mapping;
}

static Registers registers_at(const ThreadStop *stop) {
#ifdef __aarch64__
  static const uint8_t arguments[] = {0, 1, 2, 3, 4, 5};
#else
  static const uint8_t arguments[] = {5, 4, 1, 10, 8, 9}; /* rdi rsi rdx r10 r8 r9 */
#endif
  Registers registers = {.pc = stop->pc - stop->is_in_system_call};
  register_set(&registers, REGISTER_SP, stop->sp);
  /* vfork keeps its return address in one of these. */
  for (unsigned i = 0; stop->is_in_system_call && i < G_N_ELEMENTS(arguments); i++)
    register_set(&registers, arguments[i], stop->arguments[i]);
  return registers;
}

bool unwind_thread(AddressSpace *space, pid_t tid, const ThreadStop *stop, uint32_t depth_limit,
                   GArray *places) {
  ProcessView view = {find_mapping, read_word, space};
  WalkStart start = {.registers = registers_at(stop),
                     .is_in_system_call = stop->is_in_system_call,
                     .depth_limit = depth_limit};
  space->tid = tid;
  space->look++;
  WalkOutcome outcome;
  do
    outcome = walk_stack(&view, &start, places);
  while (outcome == WALK_BROKEN && refresh(space));
  return outcome == WALK_WHOLE;
}
