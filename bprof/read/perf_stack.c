#include "read/perf_stack.h"

typedef struct {
  uint64_t address;
  int64_t offset;
  const char *name; /* interned, or NULL */
  Id module;
  bool names_module, is_inlined;
  const char *source_path; /* interned; these two are from -F +srcline */
  uint32_t line;
} Entry;

struct PerfStack {
  Profile *profile;
  GHashTable *parsed; /* Entry by the text of its line; most lines repeat */
  GArray *entries;    /* the leaf first */
  GArray *frames, *locations;
};

PerfStack *perf_stack_new(Profile *profile) {
  PerfStack *stack = g_new(PerfStack, 1);
  *stack = (PerfStack){.profile = profile,
                       .parsed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                       .entries = g_array_new(FALSE, FALSE, sizeof(Entry)),
                       .frames = g_array_new(FALSE, FALSE, sizeof(Frame)),
                       .locations = g_array_new(FALSE, FALSE, sizeof(Id))};
  return stack;
}

void perf_stack_free(PerfStack *stack) {
  g_hash_table_unref(stack->parsed);
  g_array_unref(stack->entries);
  g_array_unref(stack->frames);
  g_array_unref(stack->locations);
  g_free(stack);
}

static bool is_kernel(const Module *module) {
  const char *name = module_name(module);
  return g_str_has_prefix(name, "[kernel") || g_str_has_prefix(name, "vmlinux") ||
         strstr(name, ".ko.") || g_str_has_suffix(name, ".ko");
}

/* perf does not say which files are executables, and threads rename themselves. */
static bool looks_like_program(const Module *module) {
  const char *name = module_name(module);
  return *name != '[' && !g_str_has_prefix(module->path, "//") && !is_kernel(module) &&
         !strstr(name, ".so.") && !g_str_has_suffix(name, ".so") && !g_str_has_suffix(name, ".map");
}

static Id add_module(Profile *profile, Slice path) {
  if (path.length == 0 || slice_equals(path, "[unknown]") || slice_equals(path, "unknown"))
    return NO_ID;
  g_autofree char *copy = g_strndup(path.start, path.length);
  Module module = {.path = copy};
  module.is_program = looks_like_program(&module);
  return profile_add_module(profile, &module);
}

static const Entry *parse_entry(PerfStack *stack, const char *text) {
  const Entry *known = g_hash_table_lookup(stack->parsed, text);
  PerfFrame frame;
  if (known || !perf_parse_frame(text, &frame))
    return known;
  g_autofree char *name =
      frame.symbol.length ? g_strndup(frame.symbol.start, frame.symbol.length) : NULL;
  Entry *entry = g_new(Entry, 1);
  *entry = (Entry){.address = frame.address,
                   .offset = frame.offset,
                   .name = intern(name),
                   .module = add_module(stack->profile, frame.module),
                   .names_module = frame.module.length > 0,
                   .is_inlined = frame.is_inlined};
  g_hash_table_insert(stack->parsed, g_strdup(text), entry);
  return entry;
}

PerfFrameKind perf_stack_push(PerfStack *stack, const char *text) {
  const Entry *entry = parse_entry(stack, text);
  if (!entry)
    return NOT_A_FRAME;
  g_array_append_vals(stack->entries, entry, 1);
  return entry->names_module || entry->is_inlined ? WHOLE_FRAME : FRAME_WITHOUT_MODULE;
}

static Entry *entry_at(const PerfStack *stack, guint index) {
  return &g_array_index(stack->entries, Entry, index);
}

void perf_stack_set_source(PerfStack *stack, const PerfSource *source) {
  Entry *entry = entry_at(stack, stack->entries->len - 1);
  entry->is_inlined |= source->is_inlined;
  if (source->line == 0)
    return;
  g_autofree char *path = g_strndup(source->file.start, source->file.length);
  entry->source_path = intern(path);
  entry->line = source->line;
}

size_t perf_stack_depth(const PerfStack *stack) {
  return stack->entries->len;
}

void perf_stack_truncate(PerfStack *stack, size_t depth) {
  g_array_set_size(stack->entries, depth);
}

/* For a caller, perf's own line may be the one after the call. */
static Frame frame_of(PerfStack *stack, const Entry *entry, Id module, bool is_caller) {
  Profile *profile = stack->profile;
  Function function = {.name = entry->name, .linkage_name = entry->name, .file = NO_ID};
  if (module != NO_ID)
    function.module_name = module_name(profile_module(profile, module));
  Frame frame = {.function = profile_add_function(profile, &function), .file = NO_ID};
  if (entry->line > 0 && !is_caller) {
    frame.file = profile_add_file(profile, entry->source_path);
    frame.line = entry->line;
  }
  return frame;
}

/* The entries from `first` to `last` are the inlined frames and the physical one of an address. */
static Id add_location(PerfStack *stack, const Entry *first, const Entry *last, bool is_caller) {
  g_array_set_size(stack->frames, 0);
  for (const Entry *entry = first; entry <= last; entry++) {
    if (!entry->name)
      continue;
    Frame frame = frame_of(stack, entry, last->module, is_caller);
    g_array_append_val(stack->frames, frame);
  }
  /* With DWARF stacks perf has stepped back already; a call is long enough for both steps. */
  bool steps_back = is_caller && last->address > 0;
  Location location = {.module = last->module,
                       .address_kind = ADDRESS_PERF,
                       .address = last->address - steps_back,
                       .symbol_offset = MAX(last->offset - steps_back, -1),
                       .frame_count = stack->frames->len,
                       .frames = (Frame *)stack->frames->data};
  return profile_add_location(stack->profile, &location);
}

static bool is_in_kernel(const PerfStack *stack, const Entry *entry) {
  return entry->address >> 63 ||
         (entry->module != NO_ID && is_kernel(profile_module(stack->profile, entry->module)));
}

static bool is_signal_return(const Entry *entry) {
  return g_strcmp0(entry->name, "__restore_rt") == 0 ||
         g_strcmp0(entry->name, "__kernel_rt_sigreturn") == 0;
}

/* Whether `entry` made a call to `inner`, and was not merely interrupted or planted there. */
static bool has_called(const PerfStack *stack, const Entry *entry, const Entry *inner) {
  if (is_in_kernel(stack, inner))
    return is_in_kernel(stack, entry);
  return !is_signal_return(inner) && !is_signal_return(entry) &&
         g_strcmp0(entry->name, "__start_context") != 0;
}

void perf_stack_finish(PerfStack *stack, Trace *trace) {
  g_array_set_size(stack->locations, 0);
  if (stack->entries->len > 0 && is_in_kernel(stack, entry_at(stack, 0)))
    trace->activity = ACTIVITY_KERNEL;
  for (guint first = 0, last; first < stack->entries->len; first = last + 1) {
    last = first;
    while (entry_at(stack, last)->is_inlined && last + 1 < stack->entries->len &&
           entry_at(stack, last + 1)->address == entry_at(stack, last)->address)
      last++;
    bool is_caller =
        first > 0 && has_called(stack, entry_at(stack, last), entry_at(stack, first - 1));
    Id location = add_location(stack, entry_at(stack, first), entry_at(stack, last), is_caller);
    g_array_append_val(stack->locations, location);
  }
  g_array_set_size(stack->entries, 0);
  trace->locations = (const Id *)stack->locations->data;
  trace->depth = stack->locations->len;
}
