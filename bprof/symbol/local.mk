bprof_libbprof_a_SOURCES +=
