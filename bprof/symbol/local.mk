bprof_libbprof_a_SOURCES += \
  bprof/symbol/addresses.c bprof/symbol/addresses.h \
  bprof/symbol/binary.c bprof/symbol/binary.h \
  bprof/symbol/binding.c bprof/symbol/binding.h \
  bprof/symbol/calls.c bprof/symbol/calls.h \
  bprof/symbol/coroutines.c bprof/symbol/coroutines.h \
  bprof/symbol/debug_info.c bprof/symbol/debug_info.h \
  bprof/symbol/definitions.c bprof/symbol/definitions.h \
  bprof/symbol/demangle.c bprof/symbol/demangle.h \
  bprof/symbol/destinations.c bprof/symbol/destinations.h \
  bprof/symbol/dies.c bprof/symbol/dies.h \
  bprof/symbol/disassembly.c bprof/symbol/disassembly.h \
  bprof/symbol/folding.c bprof/symbol/folding.h \
  bprof/symbol/functions.c bprof/symbol/functions.h \
  bprof/symbol/labels.c bprof/symbol/labels.h \
  bprof/symbol/lambdas.c bprof/symbol/lambdas.h \
  bprof/symbol/line_header.c \
  bprof/symbol/line_program.c bprof/symbol/line_program.h \
  bprof/symbol/line_tables.c bprof/symbol/line_tables.h \
  bprof/symbol/locations.h \
  bprof/symbol/machine_code.c bprof/symbol/machine_code.h \
  bprof/symbol/openmp.c bprof/symbol/openmp.h \
  bprof/symbol/plt.c bprof/symbol/plt.h \
  bprof/symbol/qualified_names.c bprof/symbol/qualified_names.h \
  bprof/symbol/scopes.c bprof/symbol/scopes.h \
  bprof/symbol/sites.c bprof/symbol/sites.h \
  bprof/symbol/source_files.c bprof/symbol/source_files.h \
  bprof/symbol/split_units.c bprof/symbol/split_units.h \
  bprof/symbol/symbol.h \
  bprof/symbol/symbol_options.h \
  bprof/symbol/symbolize.c bprof/symbol/symbolize.h \
  bprof/symbol/symbols.c bprof/symbol/symbols.h \
  bprof/symbol/tail_calls.c bprof/symbol/tail_calls.h
