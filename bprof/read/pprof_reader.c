/* The strings and remarks that all parts of the pprof reader look up. */
#include "read/pprof_reader.h"

#include "format/pprof_extras.h"

const char *pprof_string(PprofReader *reader, int64_t index) {
  if ((uint64_t)index >= reader->strings->len) {
    reader->has_bad_string = true;
    return NULL;
  }
  const char *string = g_ptr_array_index(reader->strings, index);
  return *string ? string : NULL;
}

static char *remark_key(const char *kind, const char *first, const char *second) {
  return remark_format((const char *[]){kind, first, second, NULL});
}

const GPtrArray *pprof_remarks(const PprofReader *reader, const char *kind, const char *first,
                               const char *second) {
  if (g_hash_table_size(reader->remarks) == 0)
    return NULL;
  g_autofree char *key = remark_key(kind, first, second);
  return g_hash_table_lookup(reader->remarks, key);
}

/* Remarks that a later version may add are left out. */
void pprof_add_remark(PprofReader *reader, GStrv words) {
  static const struct {
    const char *kind;
    guint subject_words, all_words;
  } SHAPES[] = {{REMARK_METRIC, 1, 3},    {REMARK_MODULE, 1, 4},    {REMARK_PART, 2, 3},
                {REMARK_NO_STACKS, 0, 0}, {REMARK_CORRECTED, 0, 1}, {REMARK_ARCS, 0, 0},
                {REMARK_RUN, 1, 3},       {REMARK_REPEATED, 0, 0}};
  for (size_t i = 0; i < G_N_ELEMENTS(SHAPES); i++) {
    if (g_strv_length(words) <= SHAPES[i].all_words || !g_str_equal(words[0], SHAPES[i].kind))
      continue;
    g_autofree char *key = remark_key(words[0], SHAPES[i].subject_words > 0 ? words[1] : NULL,
                                      SHAPES[i].subject_words > 1 ? words[2] : NULL);
    GPtrArray *alike = g_hash_table_lookup(reader->remarks, key);
    if (!alike) {
      alike = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
      g_hash_table_insert(reader->remarks, g_steal_pointer(&key), alike);
    }
    g_ptr_array_add(alike, g_strdupv(words));
  }
}
