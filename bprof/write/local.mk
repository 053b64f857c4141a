bprof_libbprof_a_SOURCES += \
  bprof/write/bmon.c \
  bprof/write/callgrind.c \
  bprof/write/dot.c \
  bprof/write/exports.h \
  bprof/write/firefox.c \
  bprof/write/folded.c \
  bprof/write/pprof.c \
  bprof/write/pprof_code.c bprof/write/pprof_code.h \
  bprof/write/pprof_columns.c bprof/write/pprof_columns.h \
  bprof/write/pprof_stream.c bprof/write/pprof_stream.h \
  bprof/write/rounding.c bprof/write/rounding.h
