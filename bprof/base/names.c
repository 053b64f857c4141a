#include "base/names.h"

#include "base/text.h"

#include <stdbool.h>

#define OPERATOR "operator"
#define ANONYMOUS "(anonymous namespace)::"

static bool is_word_character(char character) {
  return g_ascii_isalnum(character) || character == '_';
}

/* The length of an operator's name at `at`, whose brackets and space mean nothing; or 0. */
static size_t operator_length(const char *name, const char *at) {
  size_t length = strlen(OPERATOR);
  if (strncmp(at, OPERATOR, length) != 0 || (at > name && is_word_character(at[-1])))
    return 0;
  if (strncmp(at + length, "()", 2) == 0)
    return length + 2;
  length += strspn(at + length, "<>=-");
  return length + (at[length] == ' ');
}

/* Just past the bracket that closes the one at `at`, or NULL. Between parentheses, as in
 * decltype (a < b), angle brackets need not pair. */
static const char *group_end(const char *name, const char *at) {
  size_t angles = 0, parentheses = 0;
  while (*at) {
    size_t skipped = operator_length(name, at);
    if (*at == '(')
      parentheses++;
    else if (*at == ')' && parentheses > 0)
      parentheses--;
    else if (*at == '<' && parentheses == 0)
      angles++;
    else if (*at == '>' && parentheses == 0 && at[-1] != '-')
      angles--;
    at += MAX(skipped, 1);
    if (angles == 0 && parentheses == 0)
      return at;
  }
  return NULL;
}

/* Whether what came before `at` is a return type, given that the name is a template's. */
static bool ends_return_type(const char *at) {
  if (*at != ' ')
    return false;
  size_t word = strcspn(++at, " :*&");
  bool is_qualifier = (word == strlen("const") && strncmp(at, "const", word) == 0) ||
                      (word == strlen("volatile") && strncmp(at, "volatile", word) == 0);
  return !is_qualifier &&
         (is_word_character(*at) || strncmp(at, ANONYMOUS, strlen(ANONYMOUS)) == 0);
}

/* Templates become <>, and parameters (...) unless they are kept. */
static char *outline(const char *name, bool keeps_parameters) {
  GString *text = g_string_new(NULL);
  bool is_template = strchr(name, '<');
  size_t depth = 0; /* of kept parameters */
  for (const char *at = name; *at;) {
    size_t length = operator_length(name, at);
    if (strncmp(at, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
      at += strlen(ANONYMOUS);
    } else if (*at == '<' || (*at == '(' && at[1] != ')' && !keeps_parameters)) {
      const char *end = group_end(name, at);
      g_string_append(text, !end ? at : *at == '<' ? "<>" : "(...)");
      at = end ? end : at + strlen(at);
    } else if (is_template && depth == 0 && ends_return_type(at)) {
      g_string_truncate(text, 0);
      at++;
    } else {
      depth += *at == '(';
      depth -= *at == ')' && depth > 0;
      g_string_append_len(text, at, MAX(length, 1));
      at += MAX(length, 1);
    }
  }
  return g_string_free(text, FALSE);
}

static char *without_outer_scopes(const char *name, size_t width) {
  const char *rest = name;
  size_t remaining = text_width(name) + strlen("...");
  for (const char *colons; remaining > width && (colons = strstr(rest, "::")); rest = colons + 2) {
    g_autofree char *scope = g_strndup(rest, colons + 2 - rest);
    remaining -= text_width(scope);
  }
  if (rest != name && remaining <= width)
    return g_strconcat("...", rest, NULL);
  return text_shorten(rest, width, KEEP_START);
}

char *name_abbreviate(const char *printable, size_t width) {
  if (text_width(printable) <= width)
    return g_strdup(printable);
  g_autofree char *with_parameters = outline(printable, true);
  if (text_width(with_parameters) <= width)
    return g_steal_pointer(&with_parameters);
  g_autofree char *bare = outline(printable, false);
  if (text_width(bare) <= width)
    return g_steal_pointer(&bare);
  /* A class says more than an empty list of parameters does. */
  char *parameters = strrchr(bare, '(');
  if (parameters && parameters > bare && !strstr(parameters, "::") &&
      !g_str_has_suffix(bare, OPERATOR "()"))
    *parameters = '\0';
  return text_width(bare) <= width ? g_steal_pointer(&bare) : without_outer_scopes(bare, width);
}
