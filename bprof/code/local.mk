bprof_libbprof_a_SOURCES += \
  bprof/code/aarch64.c bprof/code/aarch64.h \
  bprof/code/decoder.c bprof/code/decoder.h \
  bprof/code/flow_graph.c bprof/code/flow_graph.h \
  bprof/code/stall.c bprof/code/stall.h \
  bprof/code/sweep.c bprof/code/sweep.h \
  bprof/code/x86_forms.c bprof/code/x86_forms.h \
  bprof/code/x86.c bprof/code/x86.h
