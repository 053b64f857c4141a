bprof_libbprof_a_SOURCES += \
  bprof/base/bmon_extras.h \
  bprof/base/errors.c bprof/base/errors.h \
  bprof/base/hash.h \
  bprof/base/input.c bprof/base/input.h \
  bprof/base/intern.c bprof/base/intern.h \
  bprof/base/names.c bprof/base/names.h \
  bprof/base/notes.c bprof/base/notes.h \
  bprof/base/output.c bprof/base/output.h \
  bprof/base/pprof_extras.c bprof/base/pprof_extras.h \
  bprof/base/text.c bprof/base/text.h

PPROF_GENERATED = bprof/base/pprof.pb-c.c bprof/base/pprof.pb-c.h
nodist_bprof_libbprof_a_SOURCES += $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += bprof/base/pprof.proto

bprof/base/pprof.pb-c.c: $(srcdir)/bprof/base/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) bprof && \
	  $(PROTOC_C) --proto_path=$(srcdir)/bprof --c_out=bprof $(srcdir)/bprof/base/pprof.proto
bprof/base/pprof.pb-c.h: bprof/base/pprof.pb-c.c
	@test -f $@ || { rm -f $<; $(MAKE) $(AM_MAKEFLAGS) $<; }
