/* Adds to the program's environment, where setenv would upset programs that set their title. */
#ifndef BMON_ENVIRONMENT_H
#define BMON_ENVIRONMENT_H

/* Not signal-safe. If memory has run out, the environment stays as it is. */
void environment_set(const char *name, const char *value);

#endif
