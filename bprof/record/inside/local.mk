bprof_libbprof_a_SOURCES += \
  bprof/record/inside/collection.c bprof/record/inside/collection.h \
  bprof/record/inside/inside.c bprof/record/inside/inside.h \
  bprof/record/inside/preload.c bprof/record/inside/preload.h
