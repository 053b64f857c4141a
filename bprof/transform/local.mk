bprof_libbprof_a_SOURCES += \
  bprof/transform/canonical.c bprof/transform/canonical.h \
  bprof/transform/filter.c bprof/transform/filter.h \
  bprof/transform/heap_rates.c bprof/transform/heap_rates.h \
  bprof/transform/merge.c bprof/transform/merge.h \
  bprof/transform/start_routines.c bprof/transform/start_routines.h \
  bprof/transform/stretch.c bprof/transform/stretch.h \
  bprof/transform/thin.c bprof/transform/thin.h
