/* What the handler must know of the executable, found while locks and malloc are allowed. */
#ifndef BMON_PROGRAM_H
#define BMON_PROGRAM_H

void program_find_modules(void);

#endif
