bprof_libbprof_a_SOURCES += \
  bprof/source/align.c bprof/source/align.h \
  bprof/source/freshness.c bprof/source/freshness.h \
  bprof/source/moves.c bprof/source/moves.h \
  bprof/source/pairing.c bprof/source/pairing.h \
  bprof/source/paths.c bprof/source/paths.h \
  bprof/source/project.c bprof/source/project.h \
  bprof/source/source_text.c bprof/source/source_text.h \
  bprof/source/tree.c bprof/source/tree.h
