bprof_libbprof_a_SOURCES += \
  bprof/record/clock.h \
  bprof/record/collection.c bprof/record/collection.h \
  bprof/record/command.c bprof/record/command.h \
  bprof/record/ledger.c bprof/record/ledger.h \
  bprof/record/preemption.c bprof/record/preemption.h \
  bprof/record/preload.c bprof/record/preload.h \
  bprof/record/proc.c bprof/record/proc.h \
  bprof/record/record.c bprof/record/record.h \
  bprof/record/wall.c bprof/record/wall.h \
  bprof/record/watch.c bprof/record/watch.h \
  bprof/record/witness.c bprof/record/witness.h
