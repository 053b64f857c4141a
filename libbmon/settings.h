/* Reads the BPROF variables into `settings`. A set-user-id program sees none of them. */
#ifndef BMON_SETTINGS_H
#define BMON_SETTINGS_H

#include <stdbool.h>

/* A bad value gets the default, and with `complain` a warning. */
void settings_read(bool complain);

#endif
