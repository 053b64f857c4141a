bprof_libbprof_a_SOURCES += \
  bprof/record/wall/ledger.c bprof/record/wall/ledger.h \
  bprof/record/wall/preemption.c bprof/record/wall/preemption.h \
  bprof/record/wall/wall.c bprof/record/wall/wall.h \
  bprof/record/wall/watch.c bprof/record/wall/watch.h
