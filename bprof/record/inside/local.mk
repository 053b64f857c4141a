bprof_libbprof_a_SOURCES += \
  bprof/record/inside/collection.c bprof/record/inside/collection.h \
  bprof/record/inside/door.c bprof/record/inside/door.h \
  bprof/record/inside/gather.c bprof/record/inside/gather.h \
  bprof/record/inside/inside.c bprof/record/inside/inside.h \
  bprof/record/inside/lookout.c bprof/record/inside/lookout.h \
  bprof/record/inside/preload.c bprof/record/inside/preload.h \
  bprof/record/inside/roll.c bprof/record/inside/roll.h \
  bprof/record/inside/unrecorded.c bprof/record/inside/unrecorded.h
