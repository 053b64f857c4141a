bprof_libbprof_a_SOURCES += \
  bprof/analyze/call_graph.c bprof/analyze/call_graph.h \
  bprof/analyze/call_sites.c bprof/analyze/call_sites.h \
  bprof/analyze/choice.c bprof/analyze/choice.h \
  bprof/analyze/edge_table.c bprof/analyze/edge_table.h \
  bprof/analyze/estimate.c bprof/analyze/estimate.h \
  bprof/analyze/excerpts.c bprof/analyze/excerpts.h \
  bprof/analyze/line_key.c bprof/analyze/line_key.h \
  bprof/analyze/losses.c bprof/analyze/losses.h \
  bprof/analyze/nameless.c bprof/analyze/nameless.h \
  bprof/analyze/noise.c bprof/analyze/noise.h \
  bprof/analyze/pace.c bprof/analyze/pace.h \
  bprof/analyze/parts.c bprof/analyze/parts.h \
  bprof/analyze/rank.c \
  bprof/analyze/recording.c bprof/analyze/recording.h \
  bprof/analyze/routine_costs.c bprof/analyze/routine_costs.h \
  bprof/analyze/stacks.c bprof/analyze/stacks.h \
  bprof/analyze/start_up.c bprof/analyze/start_up.h \
  bprof/analyze/tally.c bprof/analyze/tally.h \
  bprof/analyze/timeline.c bprof/analyze/timeline.h \
  bprof/analyze/totals.c bprof/analyze/totals.h \
  bprof/analyze/uncertainty.c bprof/analyze/uncertainty.h \
  bprof/analyze/units.c bprof/analyze/units.h \
  bprof/analyze/unmoved.c bprof/analyze/unmoved.h \
  bprof/analyze/waiting.c bprof/analyze/waiting.h \
  bprof/analyze/why.c bprof/analyze/why.h
