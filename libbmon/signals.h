/* Stands between the program and its signal actions, which read as it set them. */
#ifndef BMON_SIGNALS_H
#define BMON_SIGNALS_H

#include <stdint.h>

/* Installs our handler. All signals must be blocked, and `mask` is what will be restored. */
void signals_start(uint64_t mask);

#endif
