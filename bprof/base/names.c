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

/* Go writes a method as "(*Reader).Read". */
static bool is_receiver(const char *at) {
  const char *end = strchr(at, ')');
  return end && end[1] == '.' && end[2] != '.';
}

enum { KEEP_PARAMETERS = 1, KEEP_ARGUMENTS = 2 };

/* Parameters become (...) and templates <>, unless they are kept. Inner templates never are. */
static char *outline(const char *name, unsigned kept) {
  GString *text = g_string_new(NULL);
  bool is_template = strchr(name, '<');
  size_t depth = 0; /* of the brackets that are kept */
  for (const char *at = name; *at;) {
    size_t length = operator_length(name, at);
    if (strncmp(at, ANONYMOUS, strlen(ANONYMOUS)) == 0) {
      at += strlen(ANONYMOUS);
    } else if ((*at == '<' && (depth > 0 || !(kept & KEEP_ARGUMENTS))) ||
               (*at == '(' && at[1] != ')' && !(kept & KEEP_PARAMETERS) && !is_receiver(at))) {
      const char *end = group_end(name, at);
      g_string_append(text, !end ? at : *at == '<' ? "<>" : "(...)");
      at = end ? end : at + strlen(at);
    } else if (is_template && depth == 0 && ends_return_type(at)) {
      g_string_truncate(text, 0);
      at++;
    } else {
      depth += *at == '(' || *at == '<';
      depth -= (*at == ')' || (*at == '>' && at > name && at[-1] != '-')) && depth > 0;
      g_string_append_len(text, at, MAX(length, 1));
      at += MAX(length, 1);
    }
  }
  return g_string_free(text, FALSE);
}

/* Just past the end of the outermost scope: C++'s "::", or Go's directory or package. Or NULL. */
static const char *past_scope(const char *name) {
  const char *colons = strstr(name, "::");
  const char *end = colons ? colons + 1 : strchr(name, '/') ?: *name == '(' ? NULL : strchr(name, '.');
  return end && end[1] && end[1] != '.' ? end + 1 : NULL;
}

static char *without_outer_scopes(const char *name, size_t width) {
  const char *rest = name;
  size_t remaining = text_width(name) + strlen("...");
  for (const char *inner; remaining > width && (inner = past_scope(rest)); rest = inner) {
    g_autofree char *scope = g_strndup(rest, inner - rest);
    remaining -= text_width(scope);
  }
  if (rest != name && remaining <= width)
    return g_strconcat("...", rest, NULL);
  return text_shorten(rest, width, KEEP_START);
}

char *name_abbreviate(const char *printable, size_t width) {
  if (text_width(printable) <= width)
    return g_strdup(printable);
  static const unsigned STEPS[] = {KEEP_ARGUMENTS | KEEP_PARAMETERS, KEEP_ARGUMENTS,
                                   KEEP_PARAMETERS, 0};
  g_autofree char *bare = NULL;
  for (size_t i = 0; i < G_N_ELEMENTS(STEPS); i++) {
    g_free(bare);
    bare = outline(printable, STEPS[i]);
    if (text_width(bare) <= width)
      return g_steal_pointer(&bare);
  }
  /* A class says more than an empty list of parameters does. */
  char *parameters = strrchr(bare, '(');
  if (parameters && parameters > bare && !strstr(parameters, "::") && !is_receiver(parameters) &&
      !g_str_has_suffix(bare, OPERATOR "()"))
    *parameters = '\0';
  return text_width(bare) <= width ? g_steal_pointer(&bare) : without_outer_scopes(bare, width);
}

char *name_abbreviate_apart(const char *printable, const char *rival, size_t width) {
  size_t start = 0;
  while (printable[start] && printable[start] == rival[start])
    start++;
  while (start > 0 && (is_word_character(printable[start - 1]) || printable[start - 1] & 0x80))
    start--;
  start += strspn(printable + start, "<>(),:./ ");
  g_autofree char *rest = g_strndup(printable + start, strcspn(printable + start, "<>(),:./"));
  g_autofree char *valid = g_utf8_make_valid(rest, -1),
                  *word = text_shorten(valid, width / 2, KEEP_END);
  size_t room = width - MIN(width, text_width(word) + strlen(" []"));
  if (!*word || room <= strlen("..."))
    return name_abbreviate(printable, width);
  g_autofree char *name = name_abbreviate(printable, room);
  return g_strdup_printf("%s [%s]", name, word);
}
