#include "cli/modes.h"

#include "web/viewer.h"
#include "write/exports.h"

const Mode ANNOTATE_MODE = {.option = "annotating", .shows_lines = true, .shows_sources = true};
const Mode SERVE_MODE = {.option = "--serve",
                         .keeps_threads = true,
                         .keeps_times = true,
                         .shows_lines = true,
                         .shows_sources = true,
                         .shows_code = true};

static const Mode MODES[] = {
    {.option = "--lines", .text = print_lines, .json = json_lines, .shows_lines = true},
    {.option = "--flat", .text = print_flat, .json = json_flat},
    {.option = "--graph", .text = print_graph, .json = json_graph},
    {.option = "--stacks", .text = print_stacks, .json = json_stacks},
    {.option = "--info", .text = print_info, .json = json_info, .keeps_threads = true},
    {.option = "--timeline",
     .text = print_timeline,
     .json = json_timeline,
     .keeps_threads = true,
     .needs_times = true,
     .shows_lines = true},
    {.option = "--list",
     .text = print_function_source,
     .json = json_function_source,
     .shows_lines = true,
     .shows_code = true,
     .shows_functions = true},
    {.option = "--asm",
     .text = print_assembly,
     .json = json_assembly,
     .shows_lines = true,
     .shows_code = true,
     .shows_functions = true},
    {.option = "--export=bmon",
     .export = write_bmon,
     .is_binary = true,
     .keeps_threads = true,
     .shows_lines = true,
     .keeps_times = true,
     .keeps_addresses = true},
    {.option = "--export=pprof",
     .export = write_pprof,
     .export_uncompressed = write_pprof_uncompressed,
     .is_binary = true,
     .keeps_threads = true,
     .can_be_base = true},
    {.option = "--export=folded", .export = write_folded},
    {.option = "--export=folded-lines", .export = write_folded_lines, .shows_lines = true},
    {.option = "--export=quickfix", .text = print_quickfix, .shows_lines = true},
    {.option = "--export=callgrind", .export = write_callgrind},
    {.option = "--export=dot", .export = write_dot},
    {.option = "--export=firefox",
     .export = write_firefox,
     .keeps_threads = true,
     .needs_times = true,
     .shows_lines = true},
    {.option = "--export=html",
     .export = write_html,
     .keeps_times = true,
     .keeps_threads = true,
     .shows_lines = true,
     .shows_sources = true,
     .shows_code = true},
};

const Mode *find_mode(const char *option) {
  for (size_t i = 0; i < G_N_ELEMENTS(MODES); i++)
    if (g_str_equal(option, MODES[i].option))
      return &MODES[i];
  return g_str_equal(option, SERVE_MODE.option) ? &SERVE_MODE : NULL;
}

const char *export_formats(void) {
  g_autoptr(GString) names = g_string_new(NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(MODES); i++)
    if (mode_is_export(&MODES[i]))
      g_string_append_printf(names, "%s%s",
                             !names->len                   ? ""
                             : i + 1 < G_N_ELEMENTS(MODES) ? ", "
                                                           : " or ",
                             MODES[i].option + strlen("--export="));
  return intern(names->str);
}
