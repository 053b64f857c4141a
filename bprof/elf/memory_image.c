#include "elf/memory_image.h"

#include <sys/mman.h>
#include <unistd.h>

ElfFile *elf_file_from_memory(const void *bytes, size_t size) {
  Elf64_Ehdr header;
  if (size < sizeof header)
    return NULL;
  memcpy(&header, bytes, sizeof header);
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  int fd = memfd_create("image", MFD_CLOEXEC);
  if (fd < 0)
    return NULL;
  g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", fd);
  bool is_written = write(fd, bytes, size) == (ssize_t)size &&
                    pwrite(fd, &header, sizeof header, 0) == sizeof header;
  ElfFile *file = is_written ? elf_file_open(path, NULL) : NULL;
  close(fd);
  return file;
}
