#include "identity.h"

#include "bmon_sharing.h"
#include "environment.h"
#include "roll.h"
#include "sigsafe/append.h"
#include "sigsafe/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/utsname.h>

/* Only the environment carries anything through exec. */
#define RUN_VARIABLE "BPROF_RUN"

bool identity_join_run(void) {
  const char *collect = secure_getenv(BMON_ENV_COLLECT);
  const char *inherited = secure_getenv(RUN_VARIABLE);
  if (collect && *collect) { /* the launcher's directory is the run */
    process.run_id = bmon_run_id(collect);
    roll_join(collect);
    return true;
  }
  process.run_id = inherited ? strtoull(inherited, NULL, 16) : 0;
  if (process.run_id)
    return false;
  process.run_id = random_number() | 1;
  char value[17] = "";
  append_number(value, sizeof value, process.run_id, 16, 16);
  environment_set(RUN_VARIABLE, value);
  return true;
}

static void read_command(void) {
  long fd = SYS(openat, AT_FDCWD, "/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
  long size = fd < 0 ? 0 : SYS(read, fd, process.command, sizeof process.command - 1);
  if (fd >= 0)
    SYS(close, fd);
  for (long i = 0; i + 1 < size; i++)
    if (!process.command[i])
      process.command[i] = ' ';
  if (size <= 0)
    append(process.command, sizeof process.command, program_invocation_name);
}

void identity_describe(void) {
  struct utsname names;
  if (uname(&names) == 0)
    append(process.host, sizeof process.host, names.nodename);
  read_command();
}
