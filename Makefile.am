# One non-recursive build. Each folder's local.mk adds to these lists.
bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = bootstrap testdata

nobase_dist_doc_DATA = README.md LICENSE doc/architecture.md doc/building.md doc/bmon-out.md \
  doc/formats.md doc/memory.md doc/outside.md doc/performance.md doc/recording.md doc/reports.md \
  doc/runtime.md doc/sources.md doc/stalls.md doc/time.md doc/troubleshooting.md doc/tutorial.md \
  doc/viewer.md doc/viewer.png doc/workflow.md

AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr
AM_DISTCHECK_CONFIGURE_FLAGS = UNPACKED='$(UNPACKED)'

include libbmon/local.mk
if BUILD_COMMAND
include bprof/local.mk
include tests/local.mk
endif
