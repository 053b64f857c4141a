bprof_libbprof_a_SOURCES += \
  bprof/read/bmon.c bprof/read/bmon.h \
  bprof/read/bmon_records.c bprof/read/bmon_records.h \
  bprof/read/run_files.c bprof/read/run_files.h \
  bprof/read/runs.c bprof/read/runs.h \
  bprof/write/bmon.c
