tests_unit_run_SOURCES += \
  tests/unit/test_demangle.c \
  tests/unit/test_line_program.c \
  tests/unit/test_range_map.c \
  tests/unit/test_source_tree.c
