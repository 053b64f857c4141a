/* The files whose code other processes run, with what unwinding needs of each. */
#ifndef BPROF_UNWIND_CODE_FILE_H
#define BPROF_UNWIND_CODE_FILE_H

#include "model/instruction.h"
#include "model/module.h"
#include "unwind/mappings.h"

/* Owns the files, so that each is opened once for all processes. */
typedef struct UnwindTables UnwindTables;
UnwindTables *unwind_tables_new(void);
void unwind_tables_free(UnwindTables *tables);

/* The file of a mapping in a thread's process, or NULL for code from no file. One that cannot be
 * read has no rules, and a module whose name is in brackets. `mapped_ns` is when it was mapped,
 * since the Unix epoch, or 0 if it is known to be mapped now. */
CodeFile *code_file_open(UnwindTables *tables, pid_t tid, const Mapping *mapping,
                         int64_t mapped_ns);

/* For when a recording ends: keeps a copy of each file that stacks have led through and that a
 * report would not find at its path, and warns of those that could not be read. */
void unwind_tables_keep_files(UnwindTables *tables);

const Module *code_file_module(const CodeFile *file);

/* The ELF address of the code at a file offset. All addresses below are such. */
bool code_file_address(CodeFile *file, uint64_t offset, uint64_t *address);

/* NULL if there are none. frame_rules.h has the type. */
const struct FrameRules *code_file_rules(CodeFile *file, uint64_t address);

/* Points at the code from an address on, and returns how many bytes there are, or 0. */
size_t code_file_bytes(const CodeFile *file, uint64_t address, const uint8_t **bytes);

bool code_file_decode(CodeFile *file, uint64_t address, Instruction *instruction);

typedef struct {
  uint64_t start, end;
} Extent;

/* That of the function around an address. */
bool code_file_function(CodeFile *file, uint64_t address, Extent *function);

/* The uint64_t targets of the direct jumps that leave a function. The file owns them. */
const GArray *code_file_exits(CodeFile *file, Extent function);

#endif
