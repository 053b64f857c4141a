tests_unit_run_SOURCES += tests/unit/test_bmon.c tests/unit/test_ledger.c
