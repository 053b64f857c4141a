bprof_libbprof_a_SOURCES += \
  bprof/elf/build_id_index.c bprof/elf/build_id_index.h \
  bprof/elf/cursor.h \
  bprof/elf/debug_files.c bprof/elf/debug_files.h \
  bprof/elf/elf_file.c bprof/elf/elf_file.h \
  bprof/elf/function_bounds.c bprof/elf/function_bounds.h \
  bprof/elf/kept_copies.c bprof/elf/kept_copies.h \
  bprof/elf/memory_image.c bprof/elf/memory_image.h \
  bprof/elf/range_map.c bprof/elf/range_map.h
