#include "transform/start_routines.h"

/* What a thread's stacks have in common, from the outside in. */
typedef struct {
  Id routine; /* or NO_ID */
  Id callee;  /* the one function of its own module that the routine calls, or NO_ID */
  bool has_other_callees;
} Start;

static bool has_any_prefix(const char *text, const char *const *prefixes) {
  for (; text && *prefixes; prefixes++)
    if (g_str_has_prefix(text, *prefixes))
      return true;
  return false;
}

/* The code that starts threads for C, C++, OpenMP, Rust and Go, linked in either way. */
static bool starts_threads(const Function *function) {
  static const char *const MODULES[] = {"libc.so", "libpthread", "libstdc++", "libc++", "libgomp",
                                        "libomp",  "libstd-",    "libbmon",   "ld-",    NULL};
  static const char *const NAMES[] = {"_start",   "__libc_start", "__clone",
                                      "clone3",   "start_thread", "execute_native_thread_routine",
                                      "std::",    "void std::",   "<std::",
                                      "core::",   "<core::",      "alloc::",
                                      "<alloc::", "__rust",       "runtime.goexit",
                                      NULL};
  return g_str_equal(function->name, "clone") || has_any_prefix(function->name, NAMES) ||
         has_any_prefix(function->module_name, MODULES) || strstr(function->name, " std::__invoke");
}

static void take_in(const Profile *profile, const GArray *frames, Start *start) {
  const Frame *innermost = (const Frame *)frames->data;
  guint depth = frames->len;
  while (depth > 0 && starts_threads(profile_function(profile, innermost[depth - 1].function)))
    depth--;
  if (depth == 0 || (start->routine != NO_ID && start->routine != innermost[depth - 1].function))
    return;
  start->routine = innermost[depth - 1].function;
  Id callee = depth > 1 ? innermost[depth - 2].function : NO_ID;
  if (callee == NO_ID || profile_function(profile, callee)->module_name !=
                             profile_function(profile, start->routine)->module_name)
    return;
  start->has_other_callees |= start->callee != NO_ID && start->callee != callee;
  start->callee = callee;
}

static Id only_callee(const Start *start) {
  return start->has_other_callees ? NO_ID : start->callee;
}

/* Marks the routines that merely hand each thread to a function of its own, as a wrapper of
 * pthread_create does: their threads each call one function, and not all the same. */
static void find_wrappers(const Start *starts, guint count, bool *is_wrapper, guint functions) {
  g_autofree Id *seen = g_new0(Id, functions); /* a callee, plus one */
  for (const Start *start = starts; start < starts + count; start++) {
    if (start->routine == NO_ID || only_callee(start) == NO_ID)
      continue;
    is_wrapper[start->routine] |= seen[start->routine] && seen[start->routine] != start->callee + 1;
    seen[start->routine] = start->callee + 1;
  }
}

/* A new thread has the name of the one that made it, and the first has that of its program. */
static void mark_inherited_names(Profile *profile) {
  enum { KERNEL_NAME_LENGTH = 15 };
  g_autoptr(GHashTable) first_names = g_hash_table_new(NULL, NULL);
  for (Id id = 0; id < profile->threads->len; id++) {
    const Thread *thread = profile_thread(profile, id);
    if (thread->tid == thread->pid)
      g_hash_table_insert(first_names, GUINT_TO_POINTER(thread->pid), (void *)thread->name);
  }
  for (Id id = 0; id < profile->threads->len; id++) {
    Thread *thread = profile_thread(profile, id);
    Id program =
        thread->process == NO_ID ? NO_ID : profile_process(profile, thread->process)->program;
    const char *program_name =
        program == NO_ID ? "" : module_name(profile_module(profile, program));
    thread->has_inherited_name =
        !thread->name ||
        (thread->tid != thread->pid &&
         (thread->name == g_hash_table_lookup(first_names, GUINT_TO_POINTER(thread->pid)) ||
          strncmp(thread->name, program_name, KERNEL_NAME_LENGTH) == 0));
  }
}

void find_start_routines(Profile *profile) {
  mark_inherited_names(profile);
  guint count = profile->threads->len;
  g_autofree Start *starts = g_new0(Start, count);
  for (Id id = 0; id < count; id++)
    starts[id] = (Start){.routine = NO_ID, .callee = NO_ID};
  g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
  for (Id id = 0; profile->has_stacks && id < profile->traces->len; id++) {
    const Trace *trace = profile_trace(profile, id);
    if (trace->thread == NO_ID || trace->is_truncated ||
        profile_location(profile, trace->locations[trace->depth - 1])->module == NO_ID)
      continue;
    profile_trace_frames(profile, trace, frames);
    take_in(profile, frames, &starts[trace->thread]);
  }
  g_autofree bool *is_wrapper = g_new0(bool, profile->functions->len);
  find_wrappers(starts, count, is_wrapper, profile->functions->len);
  for (Id id = 0; id < count; id++) {
    const Start *start = &starts[id];
    if (start->routine == NO_ID)
      continue;
    bool is_wrapped = is_wrapper[start->routine] && only_callee(start) != NO_ID;
    const Function *function =
        profile_function(profile, is_wrapped ? start->callee : start->routine);
    profile_thread(profile, id)->start_routine = function->is_unnamed ? NULL : function->name;
  }
}
