# Check runs the unit tests. pytest runs the end-to-end tests, on a copy that it installs.
tests_unit_run_SOURCES = \
  tests/unit/main.c \
  tests/unit/suites.h \
  tests/unit/test_align.c \
  tests/unit/test_bmon.c \
  tests/unit/test_demangle.c \
  tests/unit/test_ledger.c \
  tests/unit/test_line_program.c \
  tests/unit/test_names.c \
  tests/unit/test_perf_line.c \
  tests/unit/test_range_map.c \
  tests/unit/test_round_trip.c \
  tests/unit/test_source_tree.c \
  tests/unit/test_tally.c \
  tests/unit/test_text.c \
  tests/unit/test_transform.c
tests_unit_run_CPPFLAGS = $(COMMAND_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_CFLAGS = $(COMMAND_CFLAGS)
tests_unit_run_LDADD = $(COMMAND_LIBS) $(CHECK_LIBS)
tests_unit_run_DEPENDENCIES = bprof/libbprof.a

if HAVE_CHECK
check_PROGRAMS += tests/unit/run
endif

PYTEST_FLAGS = -n 2

check-local: check-unit check-e2e

check-unit: $(check_PROGRAMS)
	@test -n "$(check_PROGRAMS)" || { echo "install Check (Debian package check)"; exit 1; }
	tests/unit/run

check-e2e: all
	BPROF_BUILD_DIR='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	  $(PYTHON) -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) $(srcdir)/tests/e2e

bench: all
	BPROF_BUILD_DIR='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	  $(PYTHON) $(srcdir)/tests/bench/run.py $(BENCH)

# For clang-tidy, which runs from the top of the source tree.
print-lint-flags:
	@echo -std=gnu11 -I$(abs_builddir) -I$(abs_builddir)/bprof $(COMMAND_CPPFLAGS:-I$(srcdir)/%=-I%) \
	  $(CHECK_CFLAGS)

EXTRA_DIST += tests/bench tests/e2e tests/fuzz

.PHONY: bench check-unit check-e2e print-lint-flags
