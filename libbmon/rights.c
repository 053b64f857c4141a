/* A process that changes its user or root directory may lose the right to open its profile. These
 * functions prepare the file first. Only a linked libbmon needs them: under `bprof --record`, every
 * file is prepared from the start. */
#include "linkage.h"
#include "sigsafe/process.h"

__attribute__((constructor(101))) static void find_next_rights(void) {
  next_rights();
}

/* Only the effective user decides about files. */
static void prepare_for(uid_t user) {
  if (user != (uid_t)-1 && user != 0 && user != geteuid())
    process_outlast_rights();
}

INTERPOSED int setuid(uid_t user) {
  prepare_for(user);
  return next_rights()->setuid(user);
}

INTERPOSED int seteuid(uid_t effective) {
  prepare_for(effective);
  return next_rights()->seteuid(effective);
}

INTERPOSED int setreuid(uid_t real, uid_t effective) {
  prepare_for(effective);
  return next_rights()->setreuid(real, effective);
}

INTERPOSED int setresuid(uid_t real, uid_t effective, uid_t saved) {
  prepare_for(effective);
  return next_rights()->setresuid(real, effective, saved);
}

INTERPOSED int chroot(const char *directory) {
  process_outlast_rights();
  return next_rights()->chroot(directory);
}
