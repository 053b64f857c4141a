bprof_libbprof_a_SOURCES += \
  bprof/record/outside/balance.c bprof/record/outside/balance.h \
  bprof/record/outside/converter.c bprof/record/outside/converter.h \
  bprof/record/outside/copied_stack.c bprof/record/outside/copied_stack.h \
  bprof/record/outside/counters.c bprof/record/outside/counters.h \
  bprof/record/outside/family.c bprof/record/outside/family.h \
  bprof/record/outside/faults.c bprof/record/outside/faults.h \
  bprof/record/outside/kernel_records.c bprof/record/outside/kernel_records.h \
  bprof/record/outside/outside.c bprof/record/outside/outside.h \
  bprof/record/outside/plan.c bprof/record/outside/plan.h \
  bprof/record/outside/reaped.c bprof/record/outside/reaped.h \
  bprof/record/outside/refusal.c bprof/record/outside/refusal.h \
  bprof/record/outside/rings.c bprof/record/outside/rings.h \
  bprof/record/outside/sample_log.c bprof/record/outside/sample_log.h
