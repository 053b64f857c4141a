# The runtime. doc/runtime.md explains the files that -lbmon finds.
include_HEADERS = libbmon/bmon.h
dist_man_MANS += doc/libbmon.3
EXTRA_DIST += tests/soak libbmon/embed_libunwind.sh libbmon/preload.map

# This archive only gets the objects compiled. The rules below combine them.
noinst_LIBRARIES += libbmon/libparts.a
libbmon_libparts_a_SOURCES = $(BMON_COMMON) libbmon/anchor.c libbmon/linked.c libbmon/preload.c \
  libbmon/linkage_dynamic.c libbmon/linkage_static.c libbmon/rights.c libbmon/unloading.c \
  $(BMON_HEAP)

BMON_HEAP = libbmon/heap/blind_spots.c libbmon/heap/malloc.c libbmon/heap/new.c \
  libbmon/heap/books.c libbmon/heap/books.h \
  libbmon/heap/chance.c libbmon/heap/chance.h \
  libbmon/heap/memo.c libbmon/heap/memo.h \
  libbmon/heap/table.c libbmon/heap/table.h \
  libbmon/heap/tracker.c libbmon/heap/tracker.h

BMON_COMMON = libbmon/bmon_format.h libbmon/bmon_losses.h libbmon/bmon_sharing.h \
  libbmon/bmon_epilogue.h libbmon/linkage.h \
  libbmon/altstack.c libbmon/altstack.h \
  libbmon/calls.c libbmon/calls.h \
  libbmon/environment.c libbmon/environment.h \
  libbmon/errand.c libbmon/errand.h \
  libbmon/gprof.c \
  libbmon/identity.c libbmon/identity.h \
  libbmon/masks.c libbmon/masks.h \
  libbmon/mcount.c libbmon/mcount.h \
  libbmon/placement.c libbmon/placement.h \
  libbmon/plain_name.c libbmon/plain_name.h \
  libbmon/program.c libbmon/program.h \
  libbmon/roll.c libbmon/roll.h \
  libbmon/runtime.c libbmon/runtime.h \
  libbmon/settings.c libbmon/settings.h \
  libbmon/signals.c libbmon/signals.h \
  libbmon/thread.c libbmon/thread.h libbmon/thread_create.c \
  libbmon/thread_pool.c libbmon/thread_pool.h \
  libbmon/sigsafe/account.c libbmon/sigsafe/account.h \
  libbmon/sigsafe/append.c libbmon/sigsafe/append.h \
  libbmon/sigsafe/arch.h libbmon/sigsafe/aarch64.h libbmon/sigsafe/x86_64.h \
  libbmon/sigsafe/bare_code.c libbmon/sigsafe/bare_code.h \
  libbmon/sigsafe/call_target.c libbmon/sigsafe/call_target.h \
  libbmon/sigsafe/clocks.c libbmon/sigsafe/clocks.h \
  libbmon/sigsafe/derive.c libbmon/sigsafe/derive.h \
  libbmon/sigsafe/descriptor.c libbmon/sigsafe/descriptor.h \
  libbmon/sigsafe/handler.c libbmon/sigsafe/handler.h \
  libbmon/sigsafe/libunwind_imports.c libbmon/sigsafe/libunwind_imports.h \
  libbmon/sigsafe/losses.c libbmon/sigsafe/losses.h \
  libbmon/sigsafe/mapping.c libbmon/sigsafe/mapping.h \
  libbmon/sigsafe/module_record.c libbmon/sigsafe/module_record.h \
  libbmon/sigsafe/modules.c libbmon/sigsafe/modules.h \
  libbmon/sigsafe/overhead.c libbmon/sigsafe/overhead.h \
  libbmon/sigsafe/pace.c libbmon/sigsafe/pace.h \
  libbmon/sigsafe/private_libunwind.c libbmon/sigsafe/private_libunwind.h \
  libbmon/sigsafe/process.c libbmon/sigsafe/process.h \
  libbmon/sigsafe/program_actions.c libbmon/sigsafe/program_actions.h \
  libbmon/sigsafe/rule.h libbmon/sigsafe/rules.c libbmon/sigsafe/rules.h \
  libbmon/sigsafe/sample_signal.c libbmon/sigsafe/sample_signal.h \
  libbmon/sigsafe/sampling.c libbmon/sigsafe/sampling.h \
  libbmon/sigsafe/signed_returns.c libbmon/sigsafe/signed_returns.h \
  libbmon/sigsafe/spot.c libbmon/sigsafe/spot.h \
  libbmon/sigsafe/state.c libbmon/sigsafe/state.h \
  libbmon/sigsafe/store.c libbmon/sigsafe/store.h \
  libbmon/sigsafe/system.h \
  libbmon/sigsafe/trail.c libbmon/sigsafe/trail.h \
  libbmon/sigsafe/tree.c libbmon/sigsafe/tree.h \
  libbmon/sigsafe/waits.c libbmon/sigsafe/waits.h \
  libbmon/sigsafe/walk.c libbmon/sigsafe/walk.h \
  libbmon/sigsafe/warn.c libbmon/sigsafe/warn.h
BMON_COMMON_OBJS = $(patsubst %.c,%.o,$(filter %.c,$(BMON_COMMON))) libbmon/libunwind_image.o

nodist_libbmon_libparts_a_SOURCES = libbmon/libunwind_image.c
CLEANFILES += libbmon/libunwind_image.c
libbmon/libunwind_image.c: libbmon/embed_libunwind.sh $(UNWIND_LIBRARY) Makefile
	$(AM_V_GEN)$(MKDIR_P) libbmon && \
	  $(SHELL) $(srcdir)/libbmon/embed_libunwind.sh '$(UNWIND_LIBRARY)' '$(READELF)' > $@.new && \
	  mv $@.new $@

# These must win over the user's CFLAGS: the thread trampolines need their tail calls, ld -r needs
# real code, and the handler may call only what it is known to, without the lazy binder.
# heap/tracking.o needs all code in .text.
# Reading two words as one vector, just after they were written, stalls the stack walk.
BMON_CFLAGS = -D_GNU_SOURCE -U_FORTIFY_SOURCE -O2 -fPIC -fvisibility=hidden -fno-plt -fno-lto \
  -fno-tree-slp-vectorize -fno-function-sections \
  -ftls-model=initial-exec -fno-stack-protector -fno-sanitize=all \
  -fasynchronous-unwind-tables -Wno-unused-parameter $(UNWIND_CPPFLAGS)
libbmon/%.o: override CFLAGS += $(BMON_CFLAGS)

# Each runtime is one object with only its exports global. It has no debug data, which would pass
# for the program's own.
BMON_OBJECT = $(@:.a=.o)
BMON_PRELINK = $(CC) -r -nostdlib -o $(BMON_OBJECT) $(filter %.o,$^)
BMON_ARCHIVE = $(OBJCOPY) --strip-debug --localize-hidden $(BMON_OBJECT) && rm -f $@ && \
  $(AR) $(ARFLAGS) $@ $(BMON_OBJECT) && $(RANLIB) $@ && rm $(BMON_OBJECT)

libbmon/bmon-dynamic.a: $(BMON_COMMON_OBJS) libbmon/linked.o libbmon/rights.o \
  libbmon/linkage_dynamic.o libbmon/unloading.o
	$(AM_V_GEN)$(BMON_PRELINK) && $(BMON_ARCHIVE)

libbmon/bmon-static.a: $(BMON_COMMON_OBJS) libbmon/linked.o libbmon/rights.o \
  libbmon/linkage_static.o
	$(AM_V_GEN)$(BMON_PRELINK) && $(BMON_ARCHIVE)

libbmon/bmon-anchor.o: libbmon/anchor.o
	$(AM_V_GEN)$(OBJCOPY) --strip-debug libbmon/anchor.o $@

BMON_PRELOAD_OBJS = $(BMON_COMMON_OBJS) libbmon/preload.o libbmon/linkage_dynamic.o \
  libbmon/unloading.o libbmon/preload.map
BMON_LINK_PRELOAD = $(CC) -shared $(filter-out -fsanitize=%,$(LDFLAGS)) \
  -Wl,-z,now,-z,nodelete,-z,defs,--strip-debug \
  -Wl,--version-script=$(srcdir)/libbmon/preload.map -o $@ $(filter %.o,$^)

libbmon/libbmon-preload.so: $(BMON_PRELOAD_OBJS)
	$(AM_V_CCLD)$(BMON_LINK_PRELOAD)

# By its section, the handler knows a sample that is of this code.
CLEANFILES += libbmon/heap/tracking.o
libbmon/heap/tracking.o: $(patsubst %.c,%.o,$(filter %.c,$(BMON_HEAP)))
	$(AM_V_GEN)$(BMON_PRELINK) && $(OBJCOPY) --rename-section .text=bmon_tracking $@

# Only --heap preloads this one, so no other run has malloc interposed.
libbmon/heap/libbmon-preload.so: $(BMON_PRELOAD_OBJS) libbmon/heap/tracking.o
	$(AM_V_CCLD)$(BMON_LINK_PRELOAD)

bmonlibdir = $(libdir)
bmonlib_DATA = libbmon/bmon-anchor.o libbmon/bmon-dynamic.a libbmon/bmon-static.a
bmonpreloaddir = $(pkglibdir)
bmonpreload_DATA = libbmon/libbmon-preload.so
bmonheapdir = $(pkglibdir)/heap
bmonheap_DATA = libbmon/heap/libbmon-preload.so
CLEANFILES += $(bmonlib_DATA) $(bmonpreload_DATA) $(bmonheap_DATA)

# Written while installing, since only then is the prefix certain.
BMON_WRITTEN = libbmon.so libbmon.a libbmon-static.a libbmon-impl.so libbmon-impl.a \
  pkgconfig/bmon.pc

install-data-local: install-bmon-scripts
uninstall-local: uninstall-bmon-scripts

install-bmon-scripts: uninstall-bmon-scripts
	$(MKDIR_P) '$(DESTDIR)$(libdir)/pkgconfig'
	cd '$(DESTDIR)$(libdir)' && \
	  script() { printf '%s\n' '/* GNU ld script. See libbmon(3). */' "$$@"; } && \
	  script 'INPUT(bmon-anchor.o bmon-dynamic.a)' > libbmon.so && \
	  script 'INPUT(bmon-anchor.o bmon-static.a)' > libbmon-static.a && \
	  script 'SEARCH_DIR("$(libdir)")' 'INPUT(-lbmon-impl)' > libbmon.a && \
	  cp libbmon.so libbmon-impl.so && cp libbmon-static.a libbmon-impl.a && \
	  printf '%s\n' 'libdir=$(libdir)' 'includedir=$(includedir)' '' 'Name: bmon' \
	    'Description: The runtime of the bprof line profiler' 'Version: $(VERSION)' \
	    'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -lbmon' > pkgconfig/bmon.pc && \
	  chmod 644 $(BMON_WRITTEN)

uninstall-bmon-scripts:
	for name in $(BMON_WRITTEN); do rm -f '$(DESTDIR)$(libdir)'/$$name; done
