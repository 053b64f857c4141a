bprof_libbprof_a_SOURCES += \
  bprof/model/entries.h \
  bprof/model/events.c bprof/model/events.h \
  bprof/model/instruction.h \
  bprof/model/metric.c bprof/model/metric.h \
  bprof/model/module.c bprof/model/module.h \
  bprof/model/process.h \
  bprof/model/profile.c bprof/model/profile.h \
  bprof/model/rewrite.c bprof/model/rewrite.h \
  bprof/model/routine.c bprof/model/routine.h \
  bprof/model/tables.c bprof/model/tables.h
