#include "unwind/mapped_file.h"

#include "base/intern.h"
#include "elf/debug_files.h"
#include "elf/kept_copies.h"
#include "elf/memory_image.h"
#include "unwind/process_memory.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"
enum { MAX_IMAGE_SIZE = 1 << 28 };

const char *mapped_path(const Mapping *mapping) {
  size_t mark = g_str_has_suffix(mapping->path, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
  g_autofree char *path = g_strndup(mapping->path, strlen(mapping->path) - mark);
  return intern(path);
}

/* Device numbers prove nothing: on overlayfs and btrfs, stat gives others than the mapping has.
 * overlayfs may also use an inode number's upper bits. Once a process has ended, its file may be
 * overwritten, or its inode used again. */
static bool is_mapped_file(const char *path, const Mapping *mapping, int64_t mapped_ns) {
  struct stat status;
  if (stat(path, &status) != 0 || (uint32_t)status.st_ino != (uint32_t)mapping->inode)
    return false;
  int64_t changed_ns = status.st_ctim.tv_sec * INT64_C(1000000000) + status.st_ctim.tv_nsec;
  return mapped_ns == 0 || changed_ns <= mapped_ns || changed_ns > g_get_real_time() * 1000;
}

bool is_program_of(pid_t tid, const Mapping *mapping) {
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", tid);
  return is_mapped_file(program, mapping, 0);
}

static ElfFile *open_if_mapped(const char *path, const Mapping *mapping, int64_t mapped_ns) {
  return is_mapped_file(path, mapping, mapped_ns) ? elf_file_open(path, NULL) : NULL;
}

ElfFile *open_mapped_file(pid_t tid, const Mapping *mapping, int64_t mapped_ns) {
  const char *path = mapped_path(mapping);
  g_autofree char *from_its_root = g_strdup_printf("/proc/%d/root%s", tid, path);
  g_autofree char *program = g_strdup_printf("/proc/%d/exe", tid);
  /* Only root may follow this link. */
  g_autofree char *link =
      g_strdup_printf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, tid, mapping->start, mapping->end);
  ElfFile *file = open_if_mapped(link, mapping, 0);
  if (!file)
    file = open_if_mapped(program, mapping, mapped_ns);
  if (!file)
    file = open_if_mapped(from_its_root, mapping, mapped_ns);
  return file ? file : open_if_mapped(path, mapping, mapped_ns);
}

typedef struct {
  pid_t tid;
  const Mapping *sought;
  GArray *bytes;
} Image;

static void copy_segment(const Mapping *mapping, void *data) {
  Image *image = data;
  uint64_t size = mapping->end - mapping->start;
  if (mapping->inode != image->sought->inode || mapping->is_writable ||
      !g_str_equal(mapping->path, image->sought->path) || mapping->offset + size > MAX_IMAGE_SIZE)
    return;
  g_array_set_size(image->bytes, MAX(image->bytes->len, mapping->offset + size));
  char *place = image->bytes->data + mapping->offset;
  if (image->tid == getpid())
    memcpy(place, (const void *)mapping->start, size);
  else /* The gaps between segments cannot be read, and hold nothing. */
    read_memory_of(image->tid, mapping->start, place, size);
}

ElfFile *open_mapped_image(pid_t tid, const Mapping *mapping) {
  g_autoptr(GArray) bytes = g_array_new(FALSE, TRUE, 1);
  /* All 64-bit processes have one vDSO, and ours is sure to be there. */
  Image image = {g_str_equal(mapping->path, VDSO_NAME) ? getpid() : tid, mapping, bytes};
  visit_mappings(image.tid, copy_segment, &image);
  return elf_file_from_memory(bytes->data, bytes->len);
}

ElfFile *open_foreign_debug_file(pid_t tid, const ElfFile *file, const Mapping *mapping) {
  const char *path = mapped_path(mapping);
  if (is_mapped_file(path, mapping, 0) || elf_file_has_dwarf(file))
    return NULL;
  g_autofree char *directory = g_path_get_dirname(path);
  g_autofree char *beside = g_strdup_printf("/proc/%d/root%s", tid, directory);
  g_autofree char *hidden = g_build_filename(beside, ".debug", NULL);
  g_autofree char *system = g_strdup_printf("/proc/%d/root" SYSTEM_DEBUG_DIRECTORY, tid);
  g_autofree char *mirrored = g_build_filename(system, directory, NULL);
  g_autoptr(ElfFile) debug_file =
      find_debug_file(file, (const char *[]){beside, hidden, system, mirrored, NULL}, NULL);
  return debug_file && g_str_has_prefix(debug_file->path, "/proc/") ? g_steal_pointer(&debug_file)
                                                                    : NULL;
}

const char *keep_mapped_file(const ElfFile *file, const ElfFile *debug_file, const Module *module) {
  g_autoptr(ElfFile) at_path = elf_file_open(module->path, NULL);
  Module found = at_path ? elf_file_describe(at_path) : (Module){0};
  if (module_same_build(module, &found))
    return NULL;
  const char *directory = keep_copy(file, module, KEPT_BINARY);
  if (directory && debug_file && elf_file_is_unchanged(debug_file))
    keep_copy(debug_file, module, KEPT_DEBUG_FILE);
  return directory;
}
