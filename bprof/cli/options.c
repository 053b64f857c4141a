#include "cli/options.h"

#include "base/errors.h"
#include "report/cells.h"

#include <getopt.h>
#include <math.h>

enum { DEFAULT_PORT = 8123, MAX_HZ = 10000, OPERAND = 1 };

enum {
  OPTION_VIEW = 256,
  OPTION_AS_SAMPLED,
  OPTION_BASE,
  OPTION_CANONICAL,
  OPTION_DEBUG_DIR,
  OPTION_DURATION,
  OPTION_EVENT,
  OPTION_EXPORT,
  OPTION_FOCUS,
  OPTION_FROM,
  OPTION_FUNCTION_VIEW,
  OPTION_HZ,
  OPTION_IGNORE,
  OPTION_INCLUSIVE,
  OPTION_JSON,
  OPTION_METRIC,
  OPTION_NO_DEMANGLE,
  OPTION_NO_REPORT,
  OPTION_OUTSIDE,
  OPTION_RECORD,
  OPTION_SAMPLE_PERIOD,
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
    {"flat", no_argument, NULL, OPTION_VIEW},
    {"focus", required_argument, NULL, OPTION_FOCUS},
    {"from", required_argument, NULL, OPTION_FROM},
    {"graph", no_argument, NULL, OPTION_VIEW},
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
    {"sample-period", required_argument, NULL, OPTION_SAMPLE_PERIOD},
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

static bool parse_number(const char *option, const char *text, unsigned least, unsigned most,
                         unsigned *number, GError **error) {
  guint64 value;
  if (!g_ascii_string_to_unsigned(text, 10, least, most, &value, NULL))
    return fail_usage(error, "%s takes a whole number from %u to %u, not '%s'", option, least, most,
                      text);
  *number = value;
  return true;
}

static bool parse_duration(const char *text, int64_t *duration_ns, GError **error) {
  char *end;
  double seconds = g_ascii_strtod(text, &end);
  if (*end || !(seconds >= 1e-3 && seconds <= 1e9))
    return fail_usage(error, "--duration takes seconds, such as 10 or 0.5, not '%s'", text);
  *duration_ns = (int64_t)(seconds * 1e9);
  return true;
}

static bool parse_moment(const char *option, const char *text, Moment *moment, GError **error) {
  static const struct {
    const char *name;
    double ns;
  } UNITS[] = {{"", 1e9},  {"ns", 1},   {"us", 1e3},  {"ms", 1e6},
               {"s", 1e9}, {"m", 60e9}, {"h", 3600e9}};
  const char *digits = text + (*text == '-');
  char *unit;
  double number = g_ascii_strtod(digits, &unit);
  for (size_t i = 0; unit > digits && number >= 0 && i < G_N_ELEMENTS(UNITS); i++)
    if (g_str_equal(unit, UNITS[i].name)) {
      *moment = (Moment){true, digits > text, llround(MIN(number * UNITS[i].ns, 0x1p62))};
      return true;
    }
  return fail_usage(error, "%s takes a time such as 1.5, 200ms, 2m or, from the end, -10; not '%s'",
                    option, text);
}

/* An option that is given twice matches either pattern. */
static bool parse_pattern(const char *option, const char *text, GRegex **pattern, GError **error) {
  g_autoptr(GRegex) earlier = *pattern;
  g_autofree char *whole =
      earlier ? g_strdup_printf("(?:%s)|(?:%s)", g_regex_get_pattern(earlier), text)
              : g_strdup(text);
  g_autoptr(GError) cause = NULL;
  *pattern = g_regex_new(whole, G_REGEX_RAW, 0, &cause);
  return *pattern || fail_usage(error, "%s takes a regular expression: %s", option, cause->message);
}

static bool parse_sort(ViewOptions *view, const char *text, GError **error) {
  view->has_sort = true;
  for (view->sort = 0; view->sort < MEASURE_COUNT; view->sort++)
    if (g_str_equal(text, MEASURE_NAMES[view->sort]))
      return true;
  return fail_usage(error, "--sort takes self, own or inclusive, not '%s'", text);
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
    return parse_pattern("--focus", value, &options->focus, error);
  case OPTION_IGNORE:
    return parse_pattern("--ignore", value, &options->ignore, error);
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
    options->base = value;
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

static bool check_attaching(const Options *options, GError **error) {
  if (options->executable || options->has_input_option || *options->record.command)
    return fail_usage(error, "--attach records a running process, and takes no command or profile");
  if (options->mode->export && (!options->output || g_str_equal(options->output, "-")))
    return fail_usage(error, "--attach reports on standard error, so %s needs -o FILE",
                      options->mode->option);
  return true;
}

static bool check_recording(const Options *options, GError **error) {
  const RecordOptions *record = &options->record;
  if (record->pid)
    return check_attaching(options, error);
  if (record->duration_ns)
    return fail_usage(error, "--duration goes with --attach; timeout(1) can end a command");
  if (!options->records) {
    if (record->hz || record->wall || options->skips_report)
      return fail_usage(error, "--hz, --wall and --no-report go with --record or --attach");
    return !record->outside ||
           fail_usage(error, "--outside and --event go with --record or --attach");
  }
  if (options->executable || options->has_input_option)
    return fail_usage(error, "--record comes before its command, and reads no other profile");
  if (!*options->record.command)
    return fail_usage(error, "--record needs a command, as in: bprof --record ./program");
  if (options->mode->export && (!options->output || g_str_equal(options->output, "-")))
    return fail_usage(error, "--record leaves standard output to the command, so %s needs -o FILE",
                      options->mode->option);
  return true;
}

static bool check_combination(const Options *options, GError **error) {
  if (options->as_json && !options->mode->json)
    return fail_usage(error, "--json goes with a view such as --lines, --flat or --info");
  if (options->base && options->mode->needs_times)
    return fail_usage(error, "%s shows one profile over time, and takes no --base",
                      options->mode->option);
  if (options->view.shows_why && options->mode != &ANNOTATE_MODE &&
      options->mode->text != print_lines && !options->mode->shows_functions)
    return fail_usage(error, "--why goes with --lines");
  if (options->is_uncompressed && !options->mode->export_uncompressed)
    return fail_usage(error, "--uncompressed goes with --export=pprof");
  if (options->output && options->mode == &SERVE_MODE)
    return fail_usage(error, "--serve writes no file; --export=html -o FILE saves the viewer");
  if (options->mode == &ANNOTATE_MODE && g_strcmp0(options->output, "-") == 0)
    return fail_usage(error,
                      "-o names a directory for the copies; --lines prints to standard output");
  unsigned readers = g_strcmp0(options->base, "-") == 0;
  for (guint i = 0; i < options->profiles->len; i++)
    readers += g_str_equal(options->profiles->pdata[i], "-");
  if (readers > 1)
    return fail_usage(error, "standard input can be read only once; name the other profile's file");
  return check_recording(options, error);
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
  return options->wants_help || options->wants_version || check_combination(options, error);
}

void options_clear(Options *options) {
  g_ptr_array_unref(options->profiles);
  g_array_unref(options->directories);
  g_array_unref(options->source_maps);
  g_array_unref(options->debug_dirs);
  g_clear_pointer(&options->focus, g_regex_unref);
  g_clear_pointer(&options->ignore, g_regex_unref);
  g_clear_pointer(&options->thread, g_regex_unref);
}
