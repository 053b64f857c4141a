/* libbmon, the runtime of the bprof profiler. Linking with -lbmon is all that profiling needs;
 * these functions narrow it to a part of the run. See libbmon(3). */
#ifndef BMON_H
#define BMON_H

#ifdef __cplusplus
extern "C" {
#endif

/* Stop and restart sampling in all threads. Calls do not nest, leave errno alone, and are safe in
 * any thread or signal handler. With BPROF_PAUSED=1 a program starts paused. */
void bmon_pause(void);
void bmon_resume(void);

#ifdef __cplusplus
}
#endif

#endif
