/* The call frame information of the files that other processes run. */
#ifndef BPROF_UNWIND_UNWIND_TABLE_H
#define BPROF_UNWIND_UNWIND_TABLE_H

#include "model/module.h"

#include <glib.h>

typedef struct UnwindTable UnwindTable;

/* Owns the tables, so that each file is opened once for all processes. */
typedef struct UnwindTables UnwindTables;
UnwindTables *unwind_tables_new(void);
void unwind_tables_free(UnwindTables *tables);

/* `identity` is the mapped file's device and inode. NULL if it cannot be read as ELF. */
UnwindTable *unwind_table_open(UnwindTables *tables, const char *path, const char *identity);

const Module *unwind_table_module(const UnwindTable *table);

/* The ELF address of the code at a file offset. */
bool unwind_table_address(const UnwindTable *table, uint64_t offset, uint64_t *address);

/* The rules at an ELF address, which the table owns; or NULL. This is libdw's Dwarf_Frame. */
struct Dwarf_Frame_s *unwind_table_rules(UnwindTable *table, uint64_t address);

/* Where the function at an ELF address starts, and where the next one does. */
bool unwind_table_function(const UnwindTable *table, uint64_t address, uint64_t *start,
                           uint64_t *end);

#endif
