/* Tells the labels inside an assembly function from the symbols that begin functions. */
#ifndef BPROF_SYMBOL_LABELS_H
#define BPROF_SYMBOL_LABELS_H

#include "elf/elf_file.h"

/* Sets is_label in an array of Symbol that is sorted by start, and whose ends are set. */
void mark_labels(const ElfFile *file, GArray *symbols);

#endif
