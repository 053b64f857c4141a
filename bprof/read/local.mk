bprof_libbprof_a_SOURCES += \
  bprof/read/bmon.c bprof/read/bmon.h \
  bprof/read/bmon_contents.c bprof/read/bmon_contents.h \
  bprof/read/bmon_files.c bprof/read/bmon_files.h \
  bprof/read/bmon_records.c bprof/read/bmon_records.h \
  bprof/read/bounds.h \
  bprof/read/detect_text.c bprof/read/detect_text.h \
  bprof/read/filling.c bprof/read/filling.h \
  bprof/read/folded.c bprof/read/folded.h \
  bprof/read/foreign.c bprof/read/foreign.h \
  bprof/read/gmon.c bprof/read/gmon.h \
  bprof/read/gmon_code.c bprof/read/gmon_code.h \
  bprof/read/gmon_histogram.c bprof/read/gmon_histogram.h \
  bprof/read/id_map.c bprof/read/id_map.h \
  bprof/read/line_reader.c bprof/read/line_reader.h \
  bprof/read/perf.c bprof/read/perf.h \
  bprof/read/perf_cores.c bprof/read/perf_cores.h \
  bprof/read/perf_line.c bprof/read/perf_line.h \
  bprof/read/perf_stack.c bprof/read/perf_stack.h \
  bprof/read/pprof.c bprof/read/pprof.h \
  bprof/read/pprof_code.c \
  bprof/read/pprof_metrics.c \
  bprof/read/pprof_reader.c bprof/read/pprof_reader.h \
  bprof/read/pprof_samples.c \
  bprof/read/pprof_split.c bprof/read/pprof_split.h \
  bprof/read/read.c bprof/read/read.h \
  bprof/read/run_totals.c bprof/read/run_totals.h \
  bprof/read/runs.c bprof/read/runs.h \
  bprof/read/unfinished.c bprof/read/unfinished.h
