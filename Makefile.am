# One non-recursive build. Each folder's local.mk adds to these lists.
bin_PROGRAMS =
check_PROGRAMS =
noinst_LIBRARIES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
EXTRA_DIST = LICENSE bootstrap testdata

AM_CFLAGS = -std=gnu11 $(WARNING_CFLAGS)
ARFLAGS = cr

include libbmon/local.mk
if BUILD_COMMAND
include bprof/local.mk
include tests/local.mk
endif
