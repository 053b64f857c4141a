bprof_libbprof_a_SOURCES += \
  bprof/read/bmon.c bprof/read/bmon.h \
  bprof/read/bmon_files.c bprof/read/bmon_files.h \
  bprof/read/bmon_records.c bprof/read/bmon_records.h \
  bprof/read/runs.c bprof/read/runs.h \
  bprof/record/collection.c bprof/record/collection.h \
  bprof/record/command.c bprof/record/command.h \
  bprof/record/ledger.c bprof/record/ledger.h \
  bprof/record/preemption.c bprof/record/preemption.h \
  bprof/record/preload.c bprof/record/preload.h \
  bprof/record/proc.c bprof/record/proc.h \
  bprof/record/record.c bprof/record/record.h \
  bprof/record/wall.c bprof/record/wall.h \
  bprof/record/watch.c bprof/record/watch.h \
  bprof/record/witness.c bprof/record/witness.h \
  bprof/symbol/unwind.c bprof/symbol/unwind.h \
  bprof/symbol/unwind_space.c bprof/symbol/unwind_space.h \
  bprof/symbol/unwind_step.c bprof/symbol/unwind_step.h \
  bprof/symbol/unwind_table.c bprof/symbol/unwind_table.h \
  bprof/symbol/unwind_x86.c bprof/symbol/unwind_x86.h \
  bprof/base/bmon_extras.h \
  bprof/record/clock.h \
  bprof/write/bmon.c
