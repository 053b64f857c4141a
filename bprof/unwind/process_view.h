/* All that a walk knows of a process: its mappings and its memory, each behind a callback. */
#ifndef BPROF_UNWIND_PROCESS_VIEW_H
#define BPROF_UNWIND_PROCESS_VIEW_H

#include "unwind/code_file.h"

typedef struct {
  /* The executable mapping around an address, with its file set; or NULL. */
  const Mapping *(*find_mapping)(void *data, uint64_t address);
  bool (*read_word)(void *data, uint64_t address, uint64_t *word);
  void *data;
} ProcessView;

typedef struct {
  CodeFile *file;   /* NULL for code that is from no file */
  uint64_t address; /* the file's ELF address, or else the run-time address */
  uint64_t bias;    /* the run-time address less that */
} Code;

static inline bool view_read(const ProcessView *view, uint64_t address, uint64_t *word) {
  return view->read_word(view->data, address, word);
}

/* False if nothing executable is known at that address. */
static inline bool view_find_code(const ProcessView *view, uint64_t address, Code *code) {
  const Mapping *mapping = view->find_mapping(view->data, address);
  *code = (Code){.address = address};
  if (mapping && mapping->file &&
      code_file_address(mapping->file, address - mapping->start + mapping->offset, &code->address))
    code->file = mapping->file;
  code->bias = address - code->address;
  return mapping;
}

#endif
