/* Keeps each run's total apart, as summing runs would lose their spread. */
#ifndef BPROF_READ_RUN_TOTALS_H
#define BPROF_READ_RUN_TOTALS_H

#include "model/profile.h"

/* For each metric whose file has not listed its runs. A file with no processes is one run. */
void find_run_totals(Profile *profile);

#endif
