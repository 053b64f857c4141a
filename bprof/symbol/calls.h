/* Makes stacks read as the source has them, by looking at each call and the frame after it:
 *
 * - A function that calls a piece which the compiler cut out of it is one frame, not two.
 * - A function that left by a tail call gets its frame back; see tail_calls.h.
 * - Of equal functions that share their code, the frame is the one that the call names. */
#ifndef BPROF_SYMBOL_CALLS_H
#define BPROF_SYMBOL_CALLS_H

#include "symbol/sites.h"
#include "symbol/tail_calls.h"

typedef struct CallPass CallPass;

CallPass *call_pass_new(Profile *profile);

/* `sites` tells where the module's leaves will move to. A chain of tail calls is followed into the
 * callee's module only if that is read after the caller's. */
void call_pass_read_module(CallPass *pass, const OpenModule *module, const Site *sites);

/* Rewrites the traces, and frees the pass. */
void call_pass_finish(CallPass *pass);

#endif
