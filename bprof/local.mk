# The command. All but cli/ goes into an archive that the unit tests link too.
COMMAND_CPPFLAGS = -D_GNU_SOURCE -I$(srcdir)/bprof -Ibprof -I$(srcdir)/libbmon \
  -DPKGLIBDIR='"$(pkglibdir)"' -DBINDIR='"$(bindir)"' \
  $(GLIB_CFLAGS) $(LIBDW_CFLAGS) $(ZLIB_CFLAGS) $(PROTOBUF_CFLAGS) $(JANSSON_CFLAGS) $(HTTPD_CFLAGS)
COMMAND_CFLAGS = $(AM_CFLAGS) $(SANITIZE_CFLAGS)
COMMAND_LIBS = bprof/libbprof.a -liberty \
  $(GLIB_LIBS) $(LIBDW_LIBS) $(ZLIB_LIBS) $(PROTOBUF_LIBS) $(JANSSON_LIBS) $(HTTPD_LIBS) -lm

noinst_LIBRARIES += bprof/libbprof.a
bprof_libbprof_a_CPPFLAGS = $(COMMAND_CPPFLAGS)
bprof_libbprof_a_CFLAGS = $(COMMAND_CFLAGS)
nodist_bprof_libbprof_a_SOURCES =
bprof_libbprof_a_SOURCES = \
  bprof/analyze/call_graph.c bprof/analyze/call_graph.h \
  bprof/analyze/edge_table.c bprof/analyze/edge_table.h \
  bprof/analyze/edges.c bprof/analyze/edges.h \
  bprof/analyze/estimate.c bprof/analyze/estimate.h \
  bprof/analyze/parts.c bprof/analyze/parts.h \
  bprof/analyze/rank.c \
  bprof/analyze/recording.c bprof/analyze/recording.h \
  bprof/analyze/stacks.c bprof/analyze/stacks.h \
  bprof/analyze/tally.c bprof/analyze/tally.h \
  bprof/analyze/totals.c bprof/analyze/totals.h \
  bprof/analyze/units.c bprof/analyze/units.h \
  bprof/base/errors.c bprof/base/errors.h \
  bprof/base/hash.h \
  bprof/base/input.c bprof/base/input.h \
  bprof/base/intern.c bprof/base/intern.h \
  bprof/base/notes.c bprof/base/notes.h \
  bprof/base/output.c bprof/base/output.h \
  bprof/base/text.c bprof/base/text.h \
  bprof/model/module.c bprof/model/module.h \
  bprof/model/process.h \
  bprof/model/profile.c bprof/model/profile.h \
  bprof/model/rewrite.c bprof/model/rewrite.h \
  bprof/model/tables.c bprof/model/tables.h \
  bprof/report/annotate.c bprof/report/annotate.h \
  bprof/report/cells.c bprof/report/cells.h \
  bprof/report/flat.c \
  bprof/report/graph.c \
  bprof/report/info.c bprof/report/info.h \
  bprof/report/json.c bprof/report/json.h \
  bprof/report/json_info.c \
  bprof/report/json_rows.c \
  bprof/report/line_text.c bprof/report/line_text.h \
  bprof/report/lines.c bprof/report/lines.h \
  bprof/report/listing.c bprof/report/listing.h \
  bprof/report/overview.c bprof/report/overview.h \
  bprof/report/stacks.c \
  bprof/report/summary.c bprof/report/summary.h \
  bprof/report/table.c bprof/report/table.h \
  bprof/report/views.h \
  bprof/source/align.c bprof/source/align.h \
  bprof/source/moves.c bprof/source/moves.h \
  bprof/source/text.c bprof/source/text.h \
  bprof/transform/canonical.c bprof/transform/canonical.h \
  bprof/transform/filter.c bprof/transform/filter.h \
  bprof/transform/merge.c bprof/transform/merge.h \
  bprof/transform/thin.c bprof/transform/thin.h

bin_PROGRAMS += bprof/bprof
bprof_bprof_CPPFLAGS = $(COMMAND_CPPFLAGS)
bprof_bprof_CFLAGS = $(COMMAND_CFLAGS)
bprof_bprof_LDADD = $(COMMAND_LIBS)
bprof_bprof_DEPENDENCIES = bprof/libbprof.a
bprof_bprof_SOURCES = \
  bprof/cli/advice.c bprof/cli/advice.h \
  bprof/cli/deliver.c bprof/cli/deliver.h \
  bprof/cli/help.c bprof/cli/help.h \
  bprof/cli/load.c bprof/cli/load.h \
  bprof/cli/main.c \
  bprof/cli/modes.c bprof/cli/modes.h \
  bprof/cli/options.c bprof/cli/options.h \
  bprof/cli/prepare.c bprof/cli/prepare.h \
  bprof/cli/terminal.c bprof/cli/terminal.h

include bprof/read/local.mk
include bprof/record/local.mk
include bprof/symbol/local.mk
include bprof/web/local.mk

completiondir = $(datadir)/bash-completion/completions
dist_completion_DATA = bprof/completion/bprof
dist_man_MANS += doc/bprof.1
