# The command. All but cli/ goes into an archive that the unit tests link too.
COMMAND_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/bprof -Ibprof -I$(srcdir)/libbmon \
  -DPKGLIBDIR='"$(pkglibdir)"' -DBINDIR='"$(bindir)"' \
  $(GLIB_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS) $(PROTOBUF_CFLAGS) $(JANSSON_CFLAGS) $(HTTPD_CFLAGS) \
  $(CAPSTONE_CFLAGS)
COMMAND_CFLAGS = $(AM_CFLAGS) $(SANITIZE_CFLAGS)
COMMAND_LIBS = bprof/libbprof.a -liberty -lZydis $(CAPSTONE_LIBS) \
  $(GLIB_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) $(PROTOBUF_LIBS) $(JANSSON_LIBS) $(HTTPD_LIBS) -lm

noinst_LIBRARIES += bprof/libbprof.a
bprof_libbprof_a_CPPFLAGS = $(COMMAND_CPPFLAGS)
bprof_libbprof_a_CFLAGS = $(COMMAND_CFLAGS)
nodist_bprof_libbprof_a_SOURCES =
bprof_libbprof_a_SOURCES =

include bprof/base/local.mk
include bprof/model/local.mk
include bprof/format/local.mk
include bprof/elf/local.mk
include bprof/code/local.mk
include bprof/unwind/local.mk
include bprof/read/local.mk
include bprof/symbol/local.mk
include bprof/source/local.mk
include bprof/transform/local.mk
include bprof/analyze/local.mk
include bprof/report/local.mk
include bprof/write/local.mk
include bprof/web/local.mk
include bprof/record/local.mk

bin_PROGRAMS += bprof/bprof
bprof_bprof_CPPFLAGS = $(COMMAND_CPPFLAGS)
bprof_bprof_CFLAGS = $(COMMAND_CFLAGS)
bprof_bprof_LDADD = $(COMMAND_LIBS)
bprof_bprof_DEPENDENCIES = bprof/libbprof.a
bprof_bprof_SOURCES = \
  bprof/cli/advice.c bprof/cli/advice.h \
  bprof/cli/combinations.c bprof/cli/combinations.h \
  bprof/cli/corrections.c bprof/cli/corrections.h \
  bprof/cli/deliver.c bprof/cli/deliver.h \
  bprof/cli/help.c bprof/cli/help.h \
  bprof/cli/load.c bprof/cli/load.h \
  bprof/cli/main.c \
  bprof/cli/modes.c bprof/cli/modes.h \
  bprof/cli/options.c bprof/cli/options.h \
  bprof/cli/prepare.c bprof/cli/prepare.h \
  bprof/cli/status_guard.c bprof/cli/status_guard.h \
  bprof/cli/terminal.c bprof/cli/terminal.h \
  bprof/cli/values.c bprof/cli/values.h

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = bprof/completion/bprof
dist_man_MANS += doc/bprof.1
