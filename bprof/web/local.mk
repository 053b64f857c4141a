bprof_libbprof_a_SOURCES += \
  bprof/web/catalog.c bprof/web/catalog.h \
  bprof/web/code.c bprof/web/code.h \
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
PAGE_FILES = $(addprefix bprof/web/page/,style.css dom.js resources.js route.js theme.js \
  controls.js tally.js uncertainty.js format.js list.js table.js syntax.js profile.js times.js \
  analysis.js why.js paths.js links.js cells.js sparkline.js flame_tree.js flame_canvas.js code.js \
  code_row.js strip.js listing.js finder.js view_tables.js view_overview.js view_stacks.js \
  view_sequence.js view_flame.js line_panel.js view_source.js lanes.js timeline.js header.js main.js)

bprof/web/assets.c: bprof/web/embed.sh $(PAGE_FILES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  (cd $(srcdir) && $(SHELL) bprof/web/embed.sh $(PAGE_FILES)) >$@.new && mv $@.new $@

nodist_bprof_libbprof_a_SOURCES += bprof/web/assets.c
CLEANFILES += bprof/web/assets.c
EXTRA_DIST += bprof/web/embed.sh $(PAGE_FILES) bprof/web/page/jsconfig.json
