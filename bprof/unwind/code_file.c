#include "unwind/code_file.h"

#include "base/intern.h"
#include "base/notes.h"
#include "code/decoder.h"
#include "elf/function_bounds.h"
#include "unwind/frame_rules.h"
#include "unwind/mapped_file.h"

#include <inttypes.h>

struct CodeFile {
  Module module;
  const char *path;            /* in the process that first mapped it */
  pid_t tid;                   /* of that process */
  ElfFile *elf;                /* NULL if it could not be read */
  ElfFile *foreign_debug_file; /* or NULL */
  bool is_image;               /* it was read from memory */
  bool is_used;
  GArray *segments; /* GElf_Phdr, the executable ones */
  /* These are made when they are first needed. */
  RuleCache *rules;
  FunctionBounds *bounds;
  Decoder *decoder;
  GHashTable *exits; /* by a function's start */
};

struct UnwindTables {
  GHashTable *by_identity;
  GPtrArray *all;
};

static void free_file(void *entry) {
  CodeFile *file = entry;
  g_clear_pointer(&file->exits, g_hash_table_unref);
  g_clear_pointer(&file->decoder, decoder_free);
  g_clear_pointer(&file->bounds, function_bounds_free);
  g_clear_pointer(&file->rules, rule_cache_free);
  g_array_unref(file->segments);
  g_clear_pointer(&file->foreign_debug_file, elf_file_free);
  g_clear_pointer(&file->elf, elf_file_free);
  g_free(file);
}

UnwindTables *unwind_tables_new(void) {
  UnwindTables *tables = g_new(UnwindTables, 1);
  tables->by_identity = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  tables->all = g_ptr_array_new_with_free_func(free_file);
  return tables;
}

void unwind_tables_free(UnwindTables *tables) {
  g_hash_table_unref(tables->by_identity);
  g_ptr_array_unref(tables->all);
  g_free(tables);
}

/* A report must never take the file that is at the path now for one that we could not identify. */
static Module describe(const CodeFile *file) {
  if (file->path[0] == '[')
    return (Module){.path = file->path};
  if (!file->elf || (file->is_image && !file->elf->build_id)) {
    g_autofree char *name = g_strdup_printf("[%s]", module_name(&(Module){.path = file->path}));
    return (Module){.path = intern(name)};
  }
  Module module =
      file->is_image ? (Module){.build_id = file->elf->build_id} : elf_file_describe(file->elf);
  module.path = file->path;
  return module;
}

static CodeFile *load(pid_t tid, const Mapping *mapping, int64_t mapped_ns) {
  CodeFile file = {.path = mapped_path(mapping),
                   .tid = tid,
                   .elf = mapping->inode ? open_mapped_file(tid, mapping, mapped_ns) : NULL,
                   .segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr))};
  file.is_image = !file.elf;
  if (file.is_image)
    file.elf = open_mapped_image(tid, mapping);
  else
    file.foreign_debug_file = open_foreign_debug_file(tid, file.elf, mapping);
  file.module = describe(&file);
  GElf_Phdr segment;
  for (int i = 0; file.elf && gelf_getphdr(file.elf->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
      g_array_append_val(file.segments, segment);
  return g_memdup2(&file, sizeof file);
}

CodeFile *code_file_open(UnwindTables *tables, pid_t tid, const Mapping *mapping,
                         int64_t mapped_ns) {
  bool is_our_vdso = g_str_equal(mapping->path, VDSO_NAME) && mapping->start > UINT32_MAX;
  if (!is_our_vdso && (mapping->inode == 0 || mapping->path[0] != '/'))
    return NULL;
  g_autofree char *identity = g_strdup_printf("%" PRIx64 " %" PRIx64 " %s", mapping->device,
                                              mapping->inode, mapped_path(mapping));
  /* While we hold a file open, no other gets its inode. But it may be overwritten. */
  CodeFile *known = g_hash_table_lookup(tables->by_identity, identity);
  if (known && (known->elf ? elf_file_is_unchanged(known->elf) : known->tid == tid))
    return known;
  CodeFile *file = load(tid, mapping, mapped_ns);
  g_ptr_array_add(tables->all, file);
  g_hash_table_insert(tables->by_identity, g_steal_pointer(&identity), file);
  return file;
}

/* Each recorder, in each run, has tables of its own, and the user is told of a file once. */
static bool is_untold(const CodeFile *file) {
  static GHashTable *told;
  if (!told)
    told = g_hash_table_new(NULL, NULL);
  return g_hash_table_add(told, (void *)intern(file->path));
}

/* Returns the directory of the copy, or NULL. */
static const char *keep(const CodeFile *file) {
  /* A compiler that runs inside the program may write its code to a file without a name. */
  bool is_generated = !file->elf && (g_str_has_prefix(file->path, "/memfd:") ||
                                     g_str_has_prefix(file->path, "/dev/zero"));
  if (!file->is_used || file->path[0] == '[' || is_generated)
    return NULL;
  if (file->module.path[0] == '[' && is_untold(file))
    note_warning("%s could not be read as process %d had it, so its code has no names or lines; "
                 "restart that program, or record as root",
                 file->path, file->tid);
  return !file->is_image && elf_file_is_unchanged(file->elf)
             ? keep_mapped_file(file->elf, file->foreign_debug_file, &file->module)
             : NULL;
}

void unwind_tables_keep_files(UnwindTables *tables) {
  const char *first = NULL, *directory = NULL;
  unsigned count = 0;
  for (guint i = 0; i < tables->all->len; i++) {
    const CodeFile *file = tables->all->pdata[i];
    const char *kept_in = keep(file);
    if (kept_in && is_untold(file) && count++ == 0) {
      first = file->path;
      directory = kept_in;
    }
  }
  if (count == 1)
    note_info("%s is not at that path as it ran, so a copy is kept in %s", first, directory);
  else if (count > 1)
    note_info("%u files such as %s are not at their paths as they ran, so copies are kept in %s",
              count, first, directory);
}

const Module *code_file_module(const CodeFile *file) {
  return &file->module;
}

bool code_file_address(CodeFile *file, uint64_t offset, uint64_t *address) {
  file->is_used = true;
  if (!file->elf) {
    *address = offset;
    return true;
  }
  for (guint i = 0; i < file->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
    if (offset - segment->p_offset < segment->p_filesz) {
      *address = segment->p_vaddr + (offset - segment->p_offset);
      return true;
    }
  }
  return false;
}

/* Reading a mapped file that has been cut short would kill us. */
static bool is_readable(const CodeFile *file) {
  return file->elf && elf_file_is_unchanged(file->elf);
}

const FrameRules *code_file_rules(CodeFile *file, uint64_t address) {
  if (!file->rules && is_readable(file))
    file->rules = rule_cache_new(file->elf);
  return file->rules ? rule_cache_find(file->rules, address) : NULL;
}

size_t code_file_bytes(const CodeFile *file, uint64_t address, const uint8_t **bytes) {
  size_t size;
  const char *all = is_readable(file) ? elf_rawfile(file->elf->elf, &size) : NULL;
  for (guint i = 0; all && i < file->segments->len; i++) {
    const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
    uint64_t skip = address - segment->p_vaddr, offset = segment->p_offset + skip;
    if (skip < segment->p_filesz && offset < size) {
      *bytes = (const uint8_t *)all + offset;
      return MIN(segment->p_filesz - skip, size - offset);
    }
  }
  return 0;
}

bool code_file_decode(CodeFile *file, uint64_t address, Instruction *instruction) {
  const uint8_t *bytes;
  size_t size = code_file_bytes(file, address, &bytes);
  if (size > 0 && !file->decoder)
    file->decoder = decoder_new(instruction_set_of(file->elf->header.e_machine));
  return size > 0 && file->decoder &&
         decode_instruction(file->decoder, bytes, size, address, instruction, NULL);
}

bool code_file_function(CodeFile *file, uint64_t address, Extent *function) {
  if (!is_readable(file))
    return false;
  if (!file->bounds)
    file->bounds = function_bounds_new(file->elf);
  return function_bounds_at(file->bounds, address, &function->start, &function->end);
}

const GArray *code_file_exits(CodeFile *file, Extent function) {
  enum { MAX_SEARCHED_SIZE = 16384 };
  if (!file->exits)
    file->exits = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
  GArray *exits = g_hash_table_lookup(file->exits, GSIZE_TO_POINTER(function.start));
  if (exits)
    return exits;
  exits = g_array_new(FALSE, FALSE, sizeof(uint64_t));
  g_hash_table_insert(file->exits, GSIZE_TO_POINTER(function.start), exits);
  Instruction next;
  for (uint64_t at = function.start; at < MIN(function.end, function.start + MAX_SEARCHED_SIZE) &&
                                     code_file_decode(file, at, &next);
       at += next.length)
    if (next.flow != FLOW_CALL && next.target &&
        (next.target < function.start || next.target >= function.end))
      g_array_append_val(exits, next.target);
  return exits;
}
