# Check runs the unit tests. pytest runs the end-to-end tests, on a copy that it installs.
tests_unit_run_SOURCES = tests/unit/main.c tests/unit/suites.h
tests_unit_run_CPPFLAGS = $(COMMAND_CPPFLAGS) $(CHECK_CFLAGS)
tests_unit_run_CFLAGS = $(COMMAND_CFLAGS)
tests_unit_run_LDADD = $(UNIT_OBJECTS) $(UNIT_RUNTIME) $(COMMAND_LIBS) $(CHECK_LIBS)
tests_unit_run_DEPENDENCIES = $(UNIT_OBJECTS) $(UNIT_RUNTIME) bprof/libbprof.a

# The parts of libbmon that work without a signal.
UNIT_RUNTIME = $(patsubst %,libbmon/sigsafe/%.o,account append descriptor mapping state store tree) \
  libbmon/heap/chance.o libbmon/heap/table.o

# Every tests/unit/test_*.c is a suite, and needs no mention here.
UNIT_OBJECTS = $(patsubst $(srcdir)/%.c,%.o,$(wildcard $(srcdir)/tests/unit/test_*.c))
$(UNIT_OBJECTS): override CFLAGS += $(tests_unit_run_CPPFLAGS) $(SANITIZE_CFLAGS)
$(UNIT_OBJECTS): | tests/unit/$(am__dirstamp)
$(eval -include $(wildcard tests/unit/$(DEPDIR)/test_*.Po))
DISTCLEANFILES = tests/unit/$(DEPDIR)/test_*.Po

if HAVE_CHECK
check_PROGRAMS += tests/unit/run
endif

PYTEST_FLAGS = -n 2

check-local: check-unit check-e2e

check-unit: $(check_PROGRAMS)
	@test -n "$(check_PROGRAMS)" || { echo "install Check (Debian package check)"; exit 1; }
	tests/unit/run

check-e2e: all
	BPROF_BUILD_DIR='$(abs_builddir)' UNPACKED='$(UNPACKED)' PYTHONDONTWRITEBYTECODE=1 \
	  $(PYTHON) -m pytest -q -p no:cacheprovider $(PYTEST_FLAGS) $(srcdir)/tests/e2e

bench: all
	BPROF_BUILD_DIR='$(abs_builddir)' PYTHONDONTWRITEBYTECODE=1 \
	  $(PYTHON) $(srcdir)/tests/bench/run.py $(BENCH)

# For clang-tidy, which runs from the top of the source tree.
print-lint-flags:
	@echo -std=gnu11 -I$(abs_builddir) -I$(abs_builddir)/bprof $(COMMAND_CPPFLAGS:-I$(srcdir)/%=-I%) \
	  $(CHECK_CFLAGS) $(UNWIND_CPPFLAGS)

EXTRA_DIST += tests/bench tests/e2e tests/fuzz $(wildcard $(srcdir)/tests/unit/test_*.c)

.PHONY: bench check-unit check-e2e print-lint-flags
