/* A linker drops a library that nothing refers to. The scripts behind -lbmon add this reference. */
#include "runtime.h"

__attribute__((used)) static SetPaused *const anchor = bmon_linked_set_paused;
