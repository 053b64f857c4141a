#include "symbol/demangle.h"

#include "model/rewrite.h"
#include "symbol/coroutines.h"
#include "symbol/symbol.h"

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as Fedora has it */
#endif
#include <setjmp.h>

/* The first bounds libiberty's use of the stack. The second is there because a short name can
 * refer to its own parts so as to unfold to gigabytes. */
enum { MAX_MANGLED_LENGTH = 8192, MAX_DEMANGLED_LENGTH = 65536 };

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

/* What compilers append to the symbol of a piece of a function, and of a whole copy. */
static const char *const PIECE_WORDS[] = {"cold",   "part",    "__part",  "actor",
                                          "resume", "destroy", "cleanup", NULL};
static const char *const COPY_WORDS[] = {
    "constprop", "isra", "lto_priv", "localalias", "clone", "llvm", "__uniq", "specialized", NULL};

/* Rust's older names have dots of their own, as in "core..clone..Clone", and end with a hash. */
static const char *suffixes_of(const char *symbol) {
  enum { HASH_DIGITS = 16 };
  for (const char *hash = symbol; is_mangled(symbol) && (hash = strstr(hash, "17h"));) {
    hash += strlen("17h");
    if (strspn(hash, "0123456789abcdef") == HASH_DIGITS && hash[HASH_DIGITS] == 'E')
      return hash + HASH_DIGITS;
  }
  return *symbol ? symbol + 1 : symbol;
}

/* The dot before the first suffix that is one of `words`, or NULL. */
static const char *find_suffix(const char *symbol, const char *const *words) {
  for (const char *dot = suffixes_of(symbol); (dot = strchr(dot, '.')); dot++) {
    size_t length = strcspn(dot + 1, ".@");
    for (const char *const *word = words; *word; word++)
      if (strlen(*word) == length && strncmp(dot + 1, *word, length) == 0)
        return dot;
  }
  return NULL;
}

/* Go's "pool.destroy" and "bytes.clone" are whole names. gcc numbers what it appends to a C name,
 * but for ".cold" and ".localalias". */
static bool is_appended(const char *symbol, const char *dot) {
  const char *next = dot + 1 + strcspn(dot + 1, ".");
  return is_mangled(symbol) || (*next && g_ascii_isdigit(next[1])) ||
         g_str_has_prefix(dot, ".cold") || g_str_has_prefix(dot, ".localalias") ||
         g_str_has_prefix(dot, ".specialized");
}

bool symbol_is_piece(const char *symbol) {
  const char *dot = find_suffix(symbol, PIECE_WORDS);
  return dot && is_appended(symbol, dot);
}

static void cut_suffix(char *name, const char *const *words) {
  const char *dot = find_suffix(name, words);
  if (dot && is_appended(name, dot))
    name[dot - name] = '\0';
}

char *symbol_function_name(const char *symbol) {
  if (g_str_has_suffix(symbol, PLT_SUFFIX) || !*symbol)
    return g_strdup(symbol);
  char *name = coroutine_of_symbol(symbol) ?: g_strndup(symbol, 1 + strcspn(symbol + 1, "@"));
  cut_suffix(name, PIECE_WORDS);
  cut_suffix(name, COPY_WORDS);
  return name;
}

bool names_read_alike(const char *first, const char *second) {
  if (g_str_equal(first, second))
    return true;
  g_autofree char *a = demangle(first, WITH_PARAMETERS), *b = demangle(second, WITH_PARAMETERS);
  return g_str_equal(a ?: first, b ?: second);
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
