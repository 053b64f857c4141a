bprof_libbprof_a_SOURCES += \
  bprof/record/wall/journal.c bprof/record/wall/journal.h \
  bprof/record/wall/ledger.c bprof/record/wall/ledger.h \
  bprof/record/wall/preemption.c bprof/record/wall/preemption.h \
  bprof/record/wall/system_calls.c bprof/record/wall/system_calls.h \
  bprof/record/wall/waits.c bprof/record/wall/waits.h \
  bprof/record/wall/wall.c bprof/record/wall/wall.h \
  bprof/record/wall/watch.c bprof/record/wall/watch.h

BUILT_SOURCES += bprof/record/wall/system_call_list.h
CLEANFILES += bprof/record/wall/system_call_list.h

bprof/record/wall/system_call_list.h:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  echo '#include <sys/syscall.h>' | $(CC) $(CPPFLAGS) -E -dM - >$@.macros && \
	  sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/SYSTEM_CALL(\1)/p' $@.macros | sort >$@ && \
	  rm $@.macros
