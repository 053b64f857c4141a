#include "cli/options.h"

#include "base/errors.h"
#include "cli/values.h"

#include <getopt.h>

enum {
  DEFAULT_PORT = 8123,
  DEFAULT_HEAP_BYTES = 128 << 10,
  MAX_HZ = 10000,
  MAX_REPEATS = 1000,
  OPERAND = 1
};

enum {
  OPTION_VIEW = 256,
  OPTION_AS_SAMPLED,
  OPTION_BASE,
  OPTION_CANONICAL,
  OPTION_DEBUG_DIR,
  OPTION_DURATION,
  OPTION_EVENT,
  OPTION_EXPORT,
  OPTION_FAIL_ABOVE,
  OPTION_FOCUS,
  OPTION_FROM,
  OPTION_FUNCTION_VIEW,
  OPTION_HEAP,
  OPTION_HZ,
  OPTION_IGNORE,
  OPTION_INCLUSIVE,
  OPTION_JSON,
  OPTION_METRIC,
  OPTION_NO_DEMANGLE,
  OPTION_NO_REPORT,
  OPTION_OUTSIDE,
  OPTION_RECORD,
  OPTION_REPEAT,
  OPTION_SAMPLE_PERIOD,
  OPTION_SAMPLED_ONLY,
  OPTION_SELF,
  OPTION_SERVE,
  OPTION_SORT,
  OPTION_SOURCE_MAP,
  OPTION_THREAD,
  OPTION_TO,
  OPTION_UNCOMPRESSED,
  OPTION_VERSION,
  OPTION_WALL,
  OPTION_WHY,
  OPTION_WRAPPER,
};

/* The leading '-' returns operands in their place, so that a recorded command keeps its options. */
static const char SHORT_OPTIONS[] = "-:d:hi:n:o:p:qs:";

static const struct option LONG_OPTIONS[] = {
    {"as-sampled", no_argument, NULL, OPTION_AS_SAMPLED},
    {"asm", optional_argument, NULL, OPTION_FUNCTION_VIEW},
    {"attach", required_argument, NULL, 'p'},
    {"base", required_argument, NULL, OPTION_BASE},
    {"canonical", no_argument, NULL, OPTION_CANONICAL},
    {"debug-dir", required_argument, NULL, OPTION_DEBUG_DIR},
    {"duration", required_argument, NULL, OPTION_DURATION},
    {"event", required_argument, NULL, OPTION_EVENT},
    {"export", required_argument, NULL, OPTION_EXPORT},
    {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
    {"flat", no_argument, NULL, OPTION_VIEW},
    {"focus", required_argument, NULL, OPTION_FOCUS},
    {"from", required_argument, NULL, OPTION_FROM},
    {"graph", no_argument, NULL, OPTION_VIEW},
    {"heap", optional_argument, NULL, OPTION_HEAP},
    {"help", no_argument, NULL, 'h'},
    {"hz", required_argument, NULL, OPTION_HZ},
    {"ignore", required_argument, NULL, OPTION_IGNORE},
    {"inclusive", no_argument, NULL, OPTION_INCLUSIVE},
    {"info", no_argument, NULL, OPTION_VIEW},
    {"json", no_argument, NULL, OPTION_JSON},
    {"lines", no_argument, NULL, OPTION_VIEW},
    {"list", optional_argument, NULL, OPTION_FUNCTION_VIEW},
    {"metric", required_argument, NULL, OPTION_METRIC},
    {"no-demangle", no_argument, NULL, OPTION_NO_DEMANGLE},
    {"no-report", no_argument, NULL, OPTION_NO_REPORT},
    {"output", required_argument, NULL, 'o'},
    {"outside", no_argument, NULL, OPTION_OUTSIDE},
    {"quiet", no_argument, NULL, 'q'},
    {"record", no_argument, NULL, OPTION_RECORD},
    {"repeat", required_argument, NULL, OPTION_REPEAT},
    {"sample-period", required_argument, NULL, OPTION_SAMPLE_PERIOD},
    {"sampled-only", no_argument, NULL, OPTION_SAMPLED_ONLY},
    {"self", no_argument, NULL, OPTION_SELF},
    {"serve", optional_argument, NULL, OPTION_SERVE},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"source-map", required_argument, NULL, OPTION_SOURCE_MAP},
    {"stacks", no_argument, NULL, OPTION_VIEW},
    {"thread", required_argument, NULL, OPTION_THREAD},
    {"timeline", no_argument, NULL, OPTION_VIEW},
    {"to", required_argument, NULL, OPTION_TO},
    {"uncompressed", no_argument, NULL, OPTION_UNCOMPRESSED},
    {"version", no_argument, NULL, OPTION_VERSION},
    {"wall", no_argument, NULL, OPTION_WALL},
    {"why", no_argument, NULL, OPTION_WHY},
    {"wrapper", required_argument, NULL, OPTION_WRAPPER},
    {0},
};

/* The options of release 1.0.0. An abbreviation that meant one of them alone still does, though a
 * later option may begin with it too. */
static const char *const FIRST_OPTIONS[] = {
    "base",    "canonical",   "debug-dir", "export",     "flat",   "focus",  "graph",
    "help",    "hz",          "ignore",    "inclusive",  "info",   "json",   "lines",
    "metric",  "no-demangle", "no-report", "output",     "quiet",  "record", "sample-period",
    "self",    "serve",       "sort",      "source-map", "stacks", "thread", "uncompressed",
    "version", "wall"};

/* The word with such an abbreviation spelt out, which is interned; or else the word itself. */
static char *spelt_out(char *word) {
  if (!g_str_has_prefix(word, "--"))
    return word;
  const char *name = word + strlen("--"), *meaning = NULL;
  size_t length = strcspn(name, "=");
  for (size_t i = 0; i < G_N_ELEMENTS(FIRST_OPTIONS); i++) {
    if (strncmp(FIRST_OPTIONS[i], name, length) != 0)
      continue;
    if (meaning)
      return word;
    meaning = FIRST_OPTIONS[i];
  }
  g_autofree char *whole = meaning ? g_strconcat("--", meaning, name + length, NULL) : NULL;
  return whole ? (char *)intern(whole) : word;
}

static int next_option(int argc, char **argv, int *index) {
  if (optind < argc)
    argv[optind] = spelt_out(argv[optind]);
  return getopt_long(argc, argv, SHORT_OPTIONS, LONG_OPTIONS, index);
}

static bool choose_mode(Options *options, const char *name, const char *format, GError **error) {
  g_autofree char *option = g_strconcat("--", name, format ? "=" : NULL, format, NULL);
  const Mode *mode = find_mode(option);
  if (!mode)
    return fail_usage(error, "--export takes %s, not '%s'", export_formats(), format);
  if (options->mode != &ANNOTATE_MODE && options->mode != mode)
    return fail_usage(error, "%s and %s are two views; choose one", options->mode->option, option);
  options->mode = mode;
  return true;
}

static bool *flag_of(Options *options, int code) {
  switch (code) {
  case 'h':
    return &options->wants_help;
  case 'q':
    return &options->is_quiet;
  case OPTION_AS_SAMPLED:
    return &options->is_as_sampled;
  case OPTION_WHY:
    return &options->view.shows_why;
  case OPTION_CANONICAL:
    return &options->is_canonical;
  case OPTION_INCLUSIVE:
    return &options->annotate.columns.with_inclusive;
  case OPTION_JSON:
    return &options->as_json;
  case OPTION_NO_DEMANGLE:
    return &options->keeps_mangled;
  case OPTION_NO_REPORT:
    return &options->skips_report;
  case OPTION_OUTSIDE:
    return &options->record.outside;
  case OPTION_RECORD:
    return &options->records;
  case OPTION_SAMPLED_ONLY:
    return &options->annotate.is_sampled_only;
  case OPTION_UNCOMPRESSED:
    return &options->is_uncompressed;
  case OPTION_VERSION:
    return &options->wants_version;
  case OPTION_WALL:
    return &options->record.wall;
  default:
    return NULL;
  }
}

static bool take_option(Options *options, int code, const char *name, char *value, GError **error) {
  switch (code) {
  case OPTION_VIEW:
  case OPTION_EXPORT:
    return choose_mode(options, name, value, error);
  case OPTION_FUNCTION_VIEW:
    options->what = value;
    return choose_mode(options, name, NULL, error);
  case OPTION_SERVE:
    return choose_mode(options, name, NULL, error) &&
           (!value || parse_number("--serve", value, 0, UINT16_MAX, &options->port, error));
  case 'n':
    return parse_number("-n", value, 0, INT_MAX, (unsigned *)&options->view.rows, error);
  case OPTION_HZ:
    return parse_number("--hz", value, 1, MAX_HZ, &options->record.hz, error);
  case OPTION_HEAP:
    options->record.heap_bytes = DEFAULT_HEAP_BYTES;
    return !value || parse_number("--heap", value, 1, INT_MAX, &options->record.heap_bytes, error);
  case 'p':
    if (options->record.pid)
      return fail_usage(error, "--attach takes one process; run a bprof for each");
    return parse_number("--attach", value, 1, INT_MAX, (unsigned *)&options->record.pid, error);
  case OPTION_DURATION:
    return parse_duration(value, &options->record.duration_ns, error);
  case OPTION_EVENT:
    if (options->record.event)
      return fail_usage(error, "--event takes one event; record a run for each");
    options->record.event = value;
    return true;
  case OPTION_SAMPLE_PERIOD:
    return parse_number("--sample-period", value, 1, INT_MAX, &options->sample_period, error);
  case OPTION_FROM:
    return parse_moment("--from", value, &options->stretch.from, error);
  case OPTION_TO:
    return parse_moment("--to", value, &options->stretch.to, error);
  case OPTION_SORT:
    return parse_sort(&options->view, value, error);
  case OPTION_FOCUS:
    return parse_query("--focus", value, &options->focus, error);
  case OPTION_IGNORE:
    return parse_query("--ignore", value, &options->ignore, error);
  case OPTION_WRAPPER:
    return parse_pattern("--wrapper", value, &options->wrapper, error);
  case OPTION_REPEAT:
    return parse_number("--repeat", value, 1, MAX_REPEATS, &options->record.repeats, error);
  case OPTION_FAIL_ABOVE:
    options->has_limit = true;
    return parse_limit(value, &options->limit_percent, error);
  case OPTION_THREAD:
    return parse_pattern("--thread", value, &options->thread, error);
  case OPTION_SOURCE_MAP:
    g_array_append_val(options->source_maps, value);
    return strchr(value, '=') || fail_usage(error, "--source-map takes OLD=NEW, not '%s'", value);
  case 'd':
    g_array_append_val(options->directories, value);
    return true;
  case OPTION_DEBUG_DIR:
    g_array_append_val(options->debug_dirs, value);
    return true;
  case 'i':
    g_ptr_array_add(options->profiles, value);
    options->has_input_option = true;
    return true;
  case 'o':
    options->output = value;
    return *value || fail_usage(error, "-o takes a file or directory, not an empty name");
  case 's':
    options->annotate.suffix = value;
    return !strchr(value, '/') || fail_usage(error, "a suffix has no '/'; -o names a directory");
  case OPTION_BASE:
    g_ptr_array_add(options->bases, value);
    options->base = options->bases->pdata[0];
    return true;
  case OPTION_METRIC:
    options->metric = value;
    return true;
  case OPTION_SELF:
    options->annotate.columns.first = MEASURE_SELF;
    return true;
  default:
    *flag_of(options, code) = true;
    return true;
  }
}

static void take_operand(Options *options, char *operand) {
  if (options->executable)
    g_ptr_array_add(options->profiles, operand);
  else
    options->executable = operand;
}

/* Each behind a space. */
static char *options_starting_with(const char *word) {
  GString *names = g_string_new(NULL);
  for (const struct option *option = LONG_OPTIONS; option->name; option++)
    if (strncmp(option->name, word, strcspn(word, "=")) == 0)
      g_string_append_printf(names, " --%s", option->name);
  return g_string_free(names, FALSE);
}

static bool refuse_option(int code, const char *word, GError **error) {
  if (code == ':')
    return fail_usage(error, "%s needs a value", word);
  if (optopt > 0 && optopt < OPTION_VIEW && !g_str_has_prefix(word, "--"))
    return fail_usage(error, "unknown option -%c", optopt);
  if (optopt > 0)
    return fail_usage(error, "%.*s takes no value", (int)strcspn(word, "="), word);
  g_autofree char *meanings = options_starting_with(word + strlen("--"));
  if (*meanings)
    return fail_usage(error, "%s is ambiguous; it may be%s", word, meanings);
  return fail_usage(error, "unknown option %s", word);
}

/* What one option can only mean beside another. */
static void draw_conclusions(Options *options) {
  const ListingColumns *columns = &options->annotate.columns;
  bool names_measure = columns->first == MEASURE_SELF || columns->with_inclusive;
  if (options->mode != &ANNOTATE_MODE && names_measure && !options->view.has_sort) {
    options->view.has_sort = true;
    options->view.sort = columns->first == MEASURE_SELF ? MEASURE_SELF : MEASURE_INCLUSIVE;
  }
  options->records |= options->record.pid != 0;
  options->record.outside |= options->record.pid || options->record.event;
  options->record.wall |= options->records && g_strcmp0(options->metric, METRIC_WALL) == 0;
  options->record.debug_dirs = strings_of(options->debug_dirs);
  options->stretch.keeps_epoch = options->mode->keeps_addresses;
  options->annotate.directory = options->output;
}

bool options_parse(Options *options, int argc, char **argv, GError **error) {
  *options = (Options){
      .mode = &ANNOTATE_MODE,
      .profiles = g_ptr_array_new(),
      .bases = g_ptr_array_new(),
      .directories = g_array_new(TRUE, FALSE, sizeof(char *)),
      .source_maps = g_array_new(TRUE, FALSE, sizeof(char *)),
      .debug_dirs = g_array_new(TRUE, FALSE, sizeof(char *)),
      .port = DEFAULT_PORT,
      .annotate = {.suffix = DEFAULT_SUFFIX, .columns.first = MEASURE_OWN},
      .view.rows = DEFAULT_ROWS,
  };
  for (int code, index = 0; (code = next_option(argc, argv, &index)) >= 0;) {
    if (code == OPERAND && options->records) {
      optind--;
      break;
    }
    if (code == '?' || code == ':')
      return refuse_option(code, argv[optind - 1], error);
    if (code == OPERAND)
      take_operand(options, optarg);
    else if (!take_option(options, code, LONG_OPTIONS[index].name, optarg, error))
      return false;
  }
  while (!options->records && optind < argc)
    take_operand(options, argv[optind++]);
  options->record.command = argv + optind;
  draw_conclusions(options);
  return true;
}

void options_clear(Options *options) {
  g_ptr_array_unref(options->profiles);
  g_array_unref(options->directories);
  g_array_unref(options->source_maps);
  g_array_unref(options->debug_dirs);
  g_ptr_array_unref(options->bases);
  g_clear_pointer(&options->focus.pattern, g_regex_unref);
  g_clear_pointer(&options->focus.places, g_array_unref);
  g_clear_pointer(&options->ignore.pattern, g_regex_unref);
  g_clear_pointer(&options->ignore.places, g_array_unref);
  g_clear_pointer(&options->wrapper, g_regex_unref);
  g_clear_pointer(&options->thread, g_regex_unref);
}
