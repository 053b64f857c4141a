/* A module's DWARF data: from an address to its lines and inlined calls. Units are read on demand.
 */
#ifndef BPROF_SYMBOL_DEBUG_INFO_H
#define BPROF_SYMBOL_DEBUG_INFO_H

#include "symbol/source_files.h"
#include "symbol/symbols.h"

typedef struct DebugInfo DebugInfo;

/* `file` holds the data, and `code` is the module; they may be the same. All arguments must outlive
 * the result. */
DebugInfo *debug_info_open(const ElfFile *file, const ElfFile *code, const SourceFiles *files,
                           const char *const *debug_dirs, GError **error);
void debug_info_free(DebugInfo *info);

/* Appends the Frames of an address, the innermost first; none if the data does not cover it.
 * `symbol` is the one at that address, or NULL. */
void debug_info_frames(DebugInfo *info, uint64_t address, const Symbol *symbol, GArray *frames);

/* The symbol that the source calls, by the call whose last byte is at `address`; or NULL. */
const char *debug_info_called_name(DebugInfo *info, uint64_t address);

/* The frame at an address for the function with this symbol, whose code was folded into another's.
 */
bool debug_info_folded_frame(DebugInfo *info, uint64_t address, const char *name, Frame *frame);

/* Enters each file that the options want, with its code_lines. False if there was none. */
bool debug_info_mark_code_lines(DebugInfo *info, const SymbolOptions *options);

/* The first thing that was needed so far and was not to be had, or NULL. */
const GError *debug_info_trouble(DebugInfo *info);

#endif
