bprof_libbprof_a_SOURCES += \
  bprof/record/attachment.c bprof/record/attachment.h \
  bprof/record/clock.h \
  bprof/record/command.c bprof/record/command.h \
  bprof/record/executable.c bprof/record/executable.h \
  bprof/record/loop.c bprof/record/loop.h \
  bprof/record/outcome.h \
  bprof/record/proc.c bprof/record/proc.h \
  bprof/record/publish.c bprof/record/publish.h \
  bprof/record/record.c bprof/record/record.h \
  bprof/record/recorder.h \
  bprof/record/request.h \
  bprof/record/target.h \
  bprof/record/witness.c bprof/record/witness.h \
  libbmon/plain_name.c libbmon/plain_name.h

include bprof/record/inside/local.mk
include bprof/record/outside/local.mk
include bprof/record/wall/local.mk
