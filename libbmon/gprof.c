/* Stands in for gprof's runtime, so that a program linked with -pg writes no gmon.out. */
#include "runtime.h"

INTERPOSED void __monstartup(unsigned long low, unsigned long high);
INTERPOSED void monstartup(unsigned long low, unsigned long high);
INTERPOSED void _mcleanup(void);
INTERPOSED void moncontrol(int on);

/* Such a program has a __gmon_start__ of its own, which comes here. */
void __monstartup(unsigned long low, unsigned long high) {
  if (environ)
    runtime_start();
}

void monstartup(unsigned long low, unsigned long high) {}
void _mcleanup(void) {}

void moncontrol(int on) {
  runtime_set_paused(!on);
}
