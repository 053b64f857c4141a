bprof_libbprof_a_SOURCES += \
  bprof/unwind/code_file.c bprof/unwind/code_file.h \
  bprof/unwind/frame_role.h \
  bprof/unwind/frame_rules.c bprof/unwind/frame_rules.h \
  bprof/unwind/go_runtime.c bprof/unwind/go_runtime.h \
  bprof/unwind/mapped_file.c bprof/unwind/mapped_file.h \
  bprof/unwind/mappings.c bprof/unwind/mappings.h \
  bprof/unwind/process_memory.h \
  bprof/unwind/process_view.h \
  bprof/unwind/registers.h \
  bprof/unwind/stack_walk.c bprof/unwind/stack_walk.h \
  bprof/unwind/step.c bprof/unwind/step.h \
  bprof/unwind/unwind.c bprof/unwind/unwind.h \
  bprof/unwind/x86_frames.c bprof/unwind/x86_frames.h
