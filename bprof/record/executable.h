/* What kind of program a command is, as far as that decides how it can be recorded. */
#ifndef BPROF_RECORD_EXECUTABLE_H
#define BPROF_RECORD_EXECUTABLE_H

typedef enum {
  EXECUTABLE_ORDINARY,   /* libbmon can be preloaded; also a script, or no file at all */
  EXECUTABLE_PRIVILEGED, /* set-user-id, set-group-id, or with file capabilities */
  EXECUTABLE_32_BIT,
  EXECUTABLE_STATIC,
  EXECUTABLE_STATIC_WITH_BMON,
  EXECUTABLE_GO,
} ExecutableKind;

/* A name without a slash is looked up in PATH. */
ExecutableKind executable_kind(const char *command);

#endif
