/* Where a module's calls and jumps lead. */
#ifndef BPROF_SYMBOL_DESTINATIONS_H
#define BPROF_SYMBOL_DESTINATIONS_H

#include "code/sweep.h"
#include "symbol/binary.h"

/* Both are empty for one that goes through a pointer. */
typedef struct {
  uint64_t address;   /* of a direct call or jump */
  const char *import; /* interned: the name that its stub or its slot asks the loader for */
} Destination;

typedef struct Destinations Destinations;

/* NULL if the module's code cannot be decoded. The binary must outlive the result. */
Destinations *destinations_new(Binary *binary);
void destinations_free(Destinations *destinations);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Destinations, destinations_free)

/* Lends the decoder, which gets quicker the more it has seen. */
Decoder *destinations_decoder(const Destinations *destinations);

Destination destination_of(Destinations *destinations, const Instruction *instruction);

/* That of the call whose last byte is at `address`; empty unless it leads to a function's start. */
Destination destination_of_call(Destinations *destinations, uint64_t address);

/* A jump by which a function leaves for good. */
typedef struct {
  uint64_t address; /* of its last byte */
  Destination destination;
} Exit;

/* An array of Exit, which `destinations` owns, for the function or part that covers `address`. */
const GArray *exits_of_function(Destinations *destinations, uint64_t address);

#endif
