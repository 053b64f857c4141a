#include "symbol/demangle.h"

#include "model/rewrite.h"
#include "symbol/symbolize.h"

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as Fedora has it */
#endif
#include <setjmp.h>

/* The first bounds libiberty's use of the stack. The second is there because a short name can
 * refer to its own parts so as to unfold to gigabytes. */
enum { MAX_MANGLED_LENGTH = 8192, MAX_DEMANGLED_LENGTH = 65536 };

#define PLT_SUFFIX "@plt"
#define FORTRAN_SEPARATOR "_MOD_"

bool is_mangled(const char *name) {
  return name[0] == '_' && (name[1] == 'Z' || (name[1] == 'R' && g_ascii_isupper(name[2])));
}

typedef struct {
  GString *text;
  jmp_buf too_long;
} Sink;

static void append_part(const char *part, size_t size, void *data) {
  Sink *sink = data;
  if (sink->text->len + size > MAX_DEMANGLED_LENGTH)
    longjmp(sink->too_long, 1);
  g_string_append_len(sink->text, part, size);
}

/* Rust goes first, as its older names are valid C++ names too. */
static bool run_demanglers(const char *name, int options, Sink *sink) {
  if (setjmp(sink->too_long))
    return false;
  if (rust_demangle_callback(name, options, append_part, sink))
    return true;
  g_string_truncate(sink->text, 0);
  return cplus_demangle_v3_callback(name, options | DMGL_NO_RECURSE_LIMIT, append_part, sink);
}

/* __module_MOD_procedure */
static char *demangle_fortran(const char *name) {
  if (!g_str_has_prefix(name, "__") || !g_ascii_islower(name[2]))
    return NULL;
  const char *module = name + 2, *separator = strstr(module, FORTRAN_SEPARATOR);
  if (!separator)
    return NULL;
  return g_strdup_printf("%.*s::%s", (int)(separator - module), module,
                         separator + strlen(FORTRAN_SEPARATOR));
}

char *demangle(const char *name, DemangleStyle style) {
  if (!is_mangled(name))
    return demangle_fortran(name);
  size_t length = strcspn(name, "@");
  if (length > MAX_MANGLED_LENGTH)
    return NULL;
  g_autofree char *mangled = g_strndup(name, length);
  Sink sink = {.text = g_string_new(NULL)};
  bool is_done =
      run_demanglers(mangled, style == WITH_PARAMETERS ? DMGL_PARAMS | DMGL_ANSI : 0, &sink);
  g_string_append(sink.text, name + length);
  return g_string_free(sink.text, !is_done);
}

static bool is_clone_suffix(const char *suffix) {
  static const char *const words[] = {"cold",       "constprop", "isra", "part",   "lto_priv",
                                      "localalias", "clone",     "llvm", "__uniq", "specialized"};
  size_t length = strcspn(suffix, ".");
  for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
    if (strlen(words[i]) == length && strncmp(suffix, words[i], length) == 0)
      return true;
  return false;
}

char *symbol_function_name(const char *symbol) {
  if (g_str_has_suffix(symbol, PLT_SUFFIX) || !*symbol)
    return g_strdup(symbol);
  char *name = g_strndup(symbol, 1 + strcspn(symbol + 1, "@"));
  for (char *dot = name; (dot = strchr(dot + 1, '.'));) {
    if (is_clone_suffix(dot + 1)) {
      *dot = '\0';
      break;
    }
  }
  return name;
}

static void demangle_function(Function *function, void *data) {
  (void)data;
  g_autofree char *whole = is_mangled(function->name) ? symbol_function_name(function->name) : NULL;
  g_autofree char *readable = demangle(whole ? whole : function->name, WITH_PARAMETERS);
  if (!readable)
    return;
  if (!function->linkage_name)
    function->linkage_name = function->name;
  function->name = intern(readable);
}

void demangle_functions(Profile *profile) {
  profile_rewrite_functions(profile, demangle_function, NULL);
}

static void use_linkage_name(Function *function, void *data) {
  (void)data;
  if (function->linkage_name && *function->linkage_name)
    function->name = function->linkage_name;
}

void use_linkage_names(Profile *profile) {
  profile_rewrite_functions(profile, use_linkage_name, NULL);
}
