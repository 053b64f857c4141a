bprof_libbprof_a_SOURCES += \
  bprof/read/folded.c bprof/read/folded.h \
  bprof/read/foreign.c bprof/read/foreign.h \
  bprof/read/bounds.h \
  bprof/read/lines.c bprof/read/lines.h \
  bprof/read/read.c bprof/read/read.h \
  bprof/write/exports.h
