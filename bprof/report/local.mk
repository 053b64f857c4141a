bprof_libbprof_a_SOURCES += \
  bprof/report/annotate.c bprof/report/annotate.h \
  bprof/report/assembly.c \
  bprof/report/cells.c bprof/report/cells.h \
  bprof/report/flat.c \
  bprof/report/function_source.c \
  bprof/report/graph.c \
  bprof/report/info.c bprof/report/info.h \
  bprof/report/json.c bprof/report/json.h \
  bprof/report/json_info.c \
  bprof/report/json_rows.c \
  bprof/report/line_text.c bprof/report/line_text.h \
  bprof/report/lines.c bprof/report/lines.h \
  bprof/report/listing.c bprof/report/listing.h \
  bprof/report/overview.c bprof/report/overview.h \
  bprof/report/quickfix.c \
  bprof/report/stacks.c \
  bprof/report/summary.c bprof/report/summary.h \
  bprof/report/table.c bprof/report/table.h \
  bprof/report/timeline.c \
  bprof/report/verdict.c bprof/report/verdict.h \
  bprof/report/views.h
