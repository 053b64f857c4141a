#include "unwind/unwind_space.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BLOCK_SIZE = 4096, BLOCK_COUNT = 8, PROC_PATH_SIZE = 80 };

typedef struct {
  uint64_t start, end, offset;
  bool is_executable;
  char *identity, *path;
  UnwindTable *table;
  uint64_t checked_look; /* the last in which it was known to be there; 0 before its first use */
} Mapping;

typedef struct {
  uint64_t start, look;
  uint8_t bytes[BLOCK_SIZE];
} Block;

struct AddressSpace {
  UnwindTables *tables;
  pid_t tid;
  uint64_t look, mappings_look;
  GArray *mappings; /* the executable ones, in order */
  Block blocks[BLOCK_COUNT];
};

static void clear_mapping(void *entry) {
  g_free(((Mapping *)entry)->identity);
  g_free(((Mapping *)entry)->path);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". The result points into it. */
static bool parse_mapping(char *line, Mapping *mapping) {
  enum { RANGE, PERMISSIONS, OFFSET, DEVICE, INODE, FIELD_COUNT };
  char *fields[FIELD_COUNT], *rest = line, *dash;
  for (int i = 0; i < FIELD_COUNT; i++)
    if (!(fields[i] = strsep(&rest, " \n")) || !rest)
      return false;
  rest[strcspn(rest, "\n")] = 0;
  fields[INODE][-1] = ' ';
  *mapping = (Mapping){.start = strtoull(fields[RANGE], &dash, 16),
                       .offset = strtoull(fields[OFFSET], NULL, 16),
                       .is_executable = strchr(fields[PERMISSIONS], 'x'),
                       .identity = fields[DEVICE],
                       .path = rest + strspn(rest, " ")};
  mapping->end = strtoull(dash + 1, NULL, 16);
  return true;
}

static void visit_mappings(pid_t tid, void (*visit)(const Mapping *mapping, void *data),
                           void *data) {
  char path[PROC_PATH_SIZE];
  snprintf(path, sizeof path, "/proc/%d/maps", tid);
  FILE *maps = fopen(path, "re");
  if (!maps)
    return;
  char *line = NULL;
  size_t room = 0;
  Mapping mapping;
  while (getline(&line, &room, maps) > 0)
    if (parse_mapping(line, &mapping))
      visit(&mapping, data);
  free(line);
  fclose(maps);
}

typedef struct {
  const char *name;
  uint64_t address;
} FileSearch;

static void match_file(const Mapping *mapping, void *data) {
  FileSearch *search = data;
  const char *slash = strrchr(mapping->path, '/');
  if (mapping->offset == 0 && slash && g_str_equal(slash + 1, search->name))
    search->address = mapping->start;
}

uint64_t space_find_file(pid_t tid, const char *name) {
  FileSearch search = {.name = name};
  visit_mappings(tid, match_file, &search);
  return search.address;
}

AddressSpace *space_new(UnwindTables *tables) {
  AddressSpace *space = g_new0(AddressSpace, 1);
  space->tables = tables;
  space->mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
  g_array_set_clear_func(space->mappings, clear_mapping);
  return space;
}

void space_free(AddressSpace *space) {
  g_array_unref(space->mappings);
  g_free(space);
}

void space_begin(AddressSpace *space, pid_t tid) {
  space->tid = tid;
  space->look++;
}

static void keep_if_executable(const Mapping *mapping, void *mappings) {
  if (!mapping->is_executable)
    return;
  Mapping copy = *mapping;
  copy.identity = g_strdup(mapping->identity);
  copy.path = g_strdup(mapping->path);
  g_array_append_val(mappings, copy);
}

bool space_refresh(AddressSpace *space) {
  if (space->mappings_look == space->look)
    return false;
  space->mappings_look = space->look;
  g_array_set_size(space->mappings, 0);
  visit_mappings(space->tid, keep_if_executable, space->mappings);
  return true;
}

bool read_memory_of(pid_t tid, uint64_t address, void *bytes, size_t size) {
  struct iovec local = {bytes, size}, remote = {(void *)address, size};
  return process_vm_readv(tid, &local, 1, &remote, 1, 0) == (ssize_t)size;
}

bool space_read(AddressSpace *space, uint64_t address, void *bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    size_t skip = (address + done) % BLOCK_SIZE, part = MIN(size - done, BLOCK_SIZE - skip);
    uint64_t start = address + done - skip;
    Block *block = &space->blocks[start / BLOCK_SIZE % BLOCK_COUNT];
    if (block->start != start || block->look != space->look) {
      block->start = start;
      block->look = read_memory_of(space->tid, start, block->bytes, BLOCK_SIZE) ? space->look : 0;
      if (block->look == 0)
        return false;
    }
    memcpy((uint8_t *)bytes + done, block->bytes + skip, part);
    done += part;
  }
  return true;
}

static int compare_with_mapping(const void *key, const void *entry) {
  uint64_t address = *(const uint64_t *)key;
  const Mapping *mapping = entry;
  return address < mapping->start ? -1 : address >= mapping->end;
}

static Mapping *find_mapping(const AddressSpace *space, uint64_t address) {
  const GArray *all = space->mappings;
  return all->len ? bsearch(&address, all->data, all->len, sizeof(Mapping), compare_with_mapping)
                  : NULL;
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

bool space_find_code(AddressSpace *space, uint64_t address, Code *code) {
  *code = (Code){.address = address};
  Mapping *mapping = find_mapping(space, address);
  if (mapping && !is_still_there(space, mapping)) {
    space_refresh(space);
    mapping = find_mapping(space, address);
  }
  if (!mapping)
    return false;
  if (mapping->checked_look == 0 && mapping->path[0] == '/')
    mapping->table = unwind_table_open(space->tables, mapping->path, mapping->identity);
  mapping->checked_look = space->look;
  uint64_t offset = address - mapping->start + mapping->offset;
  if (mapping->table && unwind_table_address(mapping->table, offset, &code->address))
    code->table = mapping->table;
  return true;
}
