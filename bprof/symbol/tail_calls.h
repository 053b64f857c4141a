/* Rebuilds the frames that tail calls have taken off a stack.
 *
 * A call names its function. If the next frame is another one, the first has left by a jump. All
 * chains of such jumps that could end in that frame are listed, and only what they share is kept.
 */
#ifndef BPROF_SYMBOL_TAIL_CALLS_H
#define BPROF_SYMBOL_TAIL_CALLS_H

#include "symbol/destinations.h"

/* One open module. */
typedef struct {
  Profile *profile;
  Id id;
  Binary *binary;
  Destinations *destinations;
} OpenModule;

/* The search for what lies between one call and the frame after it. */
typedef struct TailSearch TailSearch;

/* `callee` is the address of that frame if it is in this module, else 0. NULL if nothing lies
 * between them. */
TailSearch *tail_search_new(const OpenModule *module, Destination called, uint64_t callee);
TailSearch *tail_search_copy(const TailSearch *search);
void tail_search_free(TailSearch *search);

/* Follows the chains that have left the caller's module on through the callee's. */
void tail_search_continue(TailSearch *search, const OpenModule *module, uint64_t callee);

/* Appends the Id of each jump's location to `stack`, the outermost first. Unless the stack is known
 * to lack nothing else, a chain counts only if it provably ends in the callee. */
void tail_search_append(const TailSearch *search, bool is_stack_exact, GArray *stack);

#endif
