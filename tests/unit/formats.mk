tests_unit_run_SOURCES += tests/unit/test_perf_line.c tests/unit/test_round_trip.c

EXTRA_DIST += tests/fuzz
