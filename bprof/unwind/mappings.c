#include "unwind/mappings.h"

#include "base/intern.h"

#include <stdio.h>
#include <sys/sysmacros.h>

/* A line is "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH". The result points into it. */
static bool parse_mapping(char *line, Mapping *mapping) {
  enum { RANGE, PERMISSIONS, OFFSET, DEVICE, INODE, FIELD_COUNT };
  char *fields[FIELD_COUNT], *rest = line, *dash, *colon;
  for (int i = 0; i < FIELD_COUNT; i++)
    if (!(fields[i] = strsep(&rest, " \n")) || !rest)
      return false;
  rest[strcspn(rest, "\n")] = 0;
  unsigned major_number = strtoul(fields[DEVICE], &colon, 16);
  *mapping = (Mapping){.start = strtoull(fields[RANGE], &dash, 16),
                       .offset = strtoull(fields[OFFSET], NULL, 16),
                       .device = makedev(major_number, strtoul(colon + 1, NULL, 16)),
                       .inode = strtoull(fields[INODE], NULL, 10),
                       .path = rest + strspn(rest, " "),
                       .is_executable = strchr(fields[PERMISSIONS], 'x'),
                       .is_writable = strchr(fields[PERMISSIONS], 'w')};
  mapping->end = strtoull(dash + 1, NULL, 16);
  return true;
}

bool visit_mappings(pid_t tid, void (*visit)(const Mapping *mapping, void *data), void *data) {
  g_autofree char *path = g_strdup_printf("/proc/%d/maps", tid);
  FILE *maps = fopen(path, "re");
  if (!maps)
    return false;
  char *line = NULL;
  size_t room = 0;
  bool has_any = false;
  Mapping mapping;
  while (getline(&line, &room, maps) > 0)
    if (parse_mapping(line, &mapping)) {
      visit(&mapping, data);
      has_any = true;
    }
  free(line);
  fclose(maps);
  return has_any;
}

GArray *mappings_new(void) {
  return g_array_new(FALSE, FALSE, sizeof(Mapping));
}

static void add_if_executable(const Mapping *mapping, void *mappings) {
  if (mapping->is_executable)
    mappings_add(mappings, mapping);
}

bool mappings_read(GArray *mappings, pid_t tid) {
  g_autoptr(GArray) found = mappings_new();
  if (!visit_mappings(tid, add_if_executable, found))
    return false;
  g_array_set_size(mappings, 0);
  g_array_append_vals(mappings, found->data, found->len);
  return true;
}

static Mapping *mapping_at(const GArray *mappings, guint index) {
  return &g_array_index(mappings, Mapping, index);
}

/* The index of the first mapping that ends above the address, or the length. */
static guint first_ending_above(const GArray *mappings, uint64_t address) {
  guint low = 0, high = mappings->len;
  while (low < high) {
    guint middle = low + (high - low) / 2;
    if (mapping_at(mappings, middle)->end <= address)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Cuts in two any mapping that lies across the address. Returns the index of the first above it. */
static guint split_at(GArray *mappings, uint64_t address) {
  guint index = first_ending_above(mappings, address);
  if (index == mappings->len || mapping_at(mappings, index)->start >= address)
    return index;
  Mapping upper = *mapping_at(mappings, index);
  upper.offset += address - upper.start;
  upper.start = mapping_at(mappings, index)->end = address;
  g_array_insert_val(mappings, index + 1, upper);
  return index + 1;
}

void mappings_add(GArray *mappings, const Mapping *mapping) {
  if (mapping->start >= mapping->end)
    return;
  Mapping copy = *mapping;
  copy.path = intern(mapping->path);
  guint first = split_at(mappings, copy.start), past = split_at(mappings, copy.end);
  if (past > first)
    g_array_remove_range(mappings, first, past - first);
  g_array_insert_val(mappings, first, copy);
}

Mapping *mappings_find(const GArray *mappings, uint64_t address) {
  guint index = first_ending_above(mappings, address);
  bool is_inside = index < mappings->len && mapping_at(mappings, index)->start <= address;
  return is_inside ? mapping_at(mappings, index) : NULL;
}
