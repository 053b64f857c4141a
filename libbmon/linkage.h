/* What depends on how the program was linked. linkage_dynamic.c and linkage_static.c each
 * implement this. */
#ifndef BMON_LINKAGE_H
#define BMON_LINKAGE_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <threads.h>
#include <unistd.h>

/* All else is hidden. An interposer gives way to a definition of the program's own. */
#define EXPORTED __attribute__((visibility("default")))
#define INTERPOSED __attribute__((visibility("default"), weak))

/* The functions that ours stand in front of. */
typedef struct {
  __typeof__(pthread_create) *pthread_create;
  __typeof__(thrd_create) *thrd_create;
  __typeof__(sigaction) *sigaction;
  __typeof__(signal) *signal;
  __typeof__(pthread_sigmask) *pthread_sigmask;
  __typeof__(sigaltstack) *sigaltstack;
} Libc;

const Libc *next_libc(void);

/* The same for rights.c. */
typedef struct {
  __typeof__(setuid) *setuid;
  __typeof__(seteuid) *seteuid;
  __typeof__(setreuid) *setreuid;
  __typeof__(setresuid) *setresuid;
  __typeof__(chroot) *chroot;
} Rights;

const Rights *next_rights(void);

typedef void SetPaused(bool paused);

/* Where a process holds libbmon twice, one copy samples. The other passes all calls on, and gets
 * the first one's switch from here. NULL for the copy that samples. */
SetPaused *find_other_copy(void);

/* Has mcount.h pass calls on to that copy. */
void forward_calls(void);

/* The name of a tool in this process that we cannot run beside, or NULL. */
const char *find_rival(void);

/* Keeps a library that holds libbmon from being unloaded under its handler. */
void stay_loaded(void);

/* Defined by linked.c or preload.c. */
extern const bool is_preloaded;

#endif
