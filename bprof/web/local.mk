bprof_libbprof_a_SOURCES += \
  bprof/web/catalog.c bprof/web/catalog.h \
  bprof/web/columns.c bprof/web/columns.h \
  bprof/web/describe.c bprof/web/describe.h \
  bprof/web/export.c \
  bprof/web/facts.c bprof/web/facts.h \
  bprof/web/page.c bprof/web/page.h \
  bprof/web/printable.h \
  bprof/web/resources.c bprof/web/resources.h \
  bprof/web/server.c \
  bprof/web/viewer.h

# The style, and then the modules in the order of their needs.
PAGE_FILES = \
  bprof/web/page/style.css bprof/web/page/dom.js bprof/web/page/resources.js \
  bprof/web/page/route.js bprof/web/page/theme.js bprof/web/page/controls.js \
  bprof/web/page/tally.js bprof/web/page/format.js bprof/web/page/list.js bprof/web/page/table.js \
  bprof/web/page/syntax.js bprof/web/page/profile.js bprof/web/page/analysis.js \
  bprof/web/page/paths.js bprof/web/page/cells.js bprof/web/page/flame_tree.js \
  bprof/web/page/flame_canvas.js bprof/web/page/listing.js bprof/web/page/view_tables.js \
  bprof/web/page/view_overview.js bprof/web/page/view_stacks.js bprof/web/page/view_sequence.js \
  bprof/web/page/view_flame.js bprof/web/page/line_panel.js bprof/web/page/view_source.js \
  bprof/web/page/header.js bprof/web/page/main.js

bprof/web/assets.c: bprof/web/embed.sh $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  (cd $(srcdir) && $(SHELL) bprof/web/embed.sh $(PAGE_FILES)) >$@.new && mv $@.new $@

nodist_bprof_libbprof_a_SOURCES += bprof/web/assets.c
CLEANFILES += bprof/web/assets.c
EXTRA_DIST += bprof/web/embed.sh $(PAGE_FILES) bprof/web/page/jsconfig.json
