bprof_libbprof_a_SOURCES += \
  bprof/unwind/unwind.c bprof/unwind/unwind.h \
  bprof/unwind/unwind_space.c bprof/unwind/unwind_space.h \
  bprof/unwind/unwind_step.c bprof/unwind/unwind_step.h \
  bprof/unwind/unwind_table.c bprof/unwind/unwind_table.h \
  bprof/unwind/unwind_x86.c bprof/unwind/unwind_x86.h
