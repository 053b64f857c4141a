/* The files behind one module of a profile, opened only as far as they are needed. */
#ifndef BPROF_SYMBOL_BINARY_H
#define BPROF_SYMBOL_BINARY_H

#include "code/sweep.h"
#include "symbol/source_files.h"
#include "symbol/symbols.h"

typedef struct Binary Binary;

/* Opens the build that was profiled. Without it, returns NULL and sets the module's state to say
 * why; for MODULE_MISSING it sets `error` too. `needs_offsets` rules out a mere debug file, whose
 * layout differs. */
Binary *binary_open(Profile *profile, Module *module, const SymbolOptions *options,
                    bool needs_offsets, GError **error);
void binary_free(Binary *binary);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Binary, binary_free)

const ElfFile *binary_file(const Binary *binary);
Symbols *binary_symbols(Binary *binary);

/* The extent of the function around an address: by its symbol, or else by its unwind data. */
bool binary_function_bounds(Binary *binary, uint64_t address, uint64_t *start, uint64_t *end);

/* The same, with its bytes. False where the file lacks them. */
bool binary_function_code(Binary *binary, uint64_t address, CodeRange *range);

/* Fills `frames` with the Frames of an address, the innermost first; none for nameless code. */
void binary_frames(Binary *binary, uint64_t address, GArray *frames);

/* The same, where the linker has laid several equal functions over each other, for the one with
 * that symbol. Without such a name, binary_frames gives a function that bears all their names. */
void binary_folded_frames(Binary *binary, uint64_t address, const char *name, GArray *frames);

/* Whether that is so at an address. */
bool binary_is_folded(Binary *binary, uint64_t address);

/* The symbol of the function that the source calls, by the call whose last byte is there; or NULL.
 */
const char *binary_called_name(Binary *binary, uint64_t address);

/* Enters each source file that the options want, with its code_lines. False if it had none. */
bool binary_mark_code_lines(Binary *binary);

bool binary_has_debug_data(Binary *binary);

/* What has cost lines or names so far, other than a plain lack of -g; or NULL. */
const GError *binary_trouble(Binary *binary);

#endif
