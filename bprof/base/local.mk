bprof_libbprof_a_SOURCES += \
  bprof/base/arrays.h \
  bprof/base/errors.c bprof/base/errors.h \
  bprof/base/hash.h \
  bprof/base/input.c bprof/base/input.h \
  bprof/base/intern.c bprof/base/intern.h \
  bprof/base/modification_time.h \
  bprof/base/names.c bprof/base/names.h \
  bprof/base/notes.c bprof/base/notes.h \
  bprof/base/output.c bprof/base/output.h \
  bprof/base/parallel.c bprof/base/parallel.h \
  bprof/base/place.c bprof/base/place.h \
  bprof/base/sort.c bprof/base/sort.h \
  bprof/base/text.c bprof/base/text.h
