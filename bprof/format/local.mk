bprof_libbprof_a_SOURCES += \
  bprof/format/bmon_extras.h \
  bprof/format/pprof_extras.c bprof/format/pprof_extras.h

PPROF_GENERATED = bprof/format/pprof.pb-c.c bprof/format/pprof.pb-c.h
nodist_bprof_libbprof_a_SOURCES += $(PPROF_GENERATED)
BUILT_SOURCES += $(PPROF_GENERATED)
CLEANFILES += $(PPROF_GENERATED)
EXTRA_DIST += bprof/format/pprof.proto

bprof/format/pprof.pb-c.c: $(srcdir)/bprof/format/pprof.proto
	$(AM_V_GEN)$(MKDIR_P) bprof && \
	  $(PROTOC_C) --proto_path=$(srcdir)/bprof --c_out=bprof $(srcdir)/bprof/format/pprof.proto
bprof/format/pprof.pb-c.h: bprof/format/pprof.pb-c.c
	@test -f $@ || { rm -f $<; $(MAKE) $(AM_MAKEFLAGS) $<; }
