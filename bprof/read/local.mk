# The formats of other tools, in and out.
bprof_libbprof_a_SOURCES += \
  bprof/analyze/call_sites.c bprof/analyze/call_sites.h \
  bprof/base/pprof_extras.c bprof/base/pprof_extras.h \
  bprof/read/bounds.h \
  bprof/read/detect_text.c bprof/read/detect_text.h \
  bprof/read/filling.c bprof/read/filling.h \
  bprof/read/folded.c bprof/read/folded.h \
  bprof/read/foreign.c bprof/read/foreign.h \
  bprof/read/gmon.c bprof/read/gmon.h \
  bprof/read/gmon_code.c bprof/read/gmon_code.h \
  bprof/read/gmon_histogram.c bprof/read/gmon_histogram.h \
  bprof/read/id_map.c bprof/read/id_map.h \
  bprof/read/lines.c bprof/read/lines.h \
  bprof/read/perf.c bprof/read/perf.h \
  bprof/read/perf_line.c bprof/read/perf_line.h \
  bprof/read/perf_stack.c bprof/read/perf_stack.h \
  bprof/read/pprof.c bprof/read/pprof.h \
  bprof/read/pprof_code.c \
  bprof/read/pprof_metrics.c \
  bprof/read/pprof_reader.h \
  bprof/read/pprof_samples.c \
  bprof/read/pprof_split.c bprof/read/pprof_split.h \
  bprof/read/read.c bprof/read/read.h \
  bprof/write/callgrind.c \
  bprof/write/dot.c \
  bprof/write/exports.h \
  bprof/write/folded.c \
  bprof/write/pprof.c \
  bprof/write/pprof_code.c bprof/write/pprof_code.h \
  bprof/write/pprof_columns.c bprof/write/pprof_columns.h \
  bprof/write/pprof_stream.c bprof/write/pprof_stream.h \
  bprof/write/rounding.c bprof/write/rounding.h

PPROF_GENERATED = bprof/base/pprof.pb-c.c bprof/base/pprof.pb-c.h
nodist_bprof_libbprof_a_SOURCES += $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += bprof/base/pprof.proto

bprof/base/pprof.pb-c.c: $(srcdir)/bprof/base/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) bprof && \
	  $(PROTOC_C) --proto_path=$(srcdir)/bprof --c_out=bprof $(srcdir)/bprof/base/pprof.proto
bprof/base/pprof.pb-c.h: bprof/base/pprof.pb-c.c
	@test -f $@ || { rm -f $<; $(MAKE) $(AM_MAKEFLAGS) $<; }
