/* Turns the addresses of other profilers into those of the ELF file. Their profiles often do not
 * say which build they are of, so each address is also evidence for or against the file at hand. */
#ifndef BPROF_SYMBOL_ADDRESSES_H
#define BPROF_SYMBOL_ADDRESSES_H

#include "symbol/binary.h"

typedef enum {
  FIT_NONE,         /* there is no address to be had, through no fault of the file */
  FIT_UNCHECKED,    /* there is an address, and nothing to check it by */
  FIT_CONFIRMED,    /* the profile names the function that the file has there */
  FIT_STRANGER,     /* the profile names a function that the file does not know */
  FIT_CONTRADICTED, /* the file has that function elsewhere, or no code there */
} Fit;

/* Sets *address for FIT_UNCHECKED and FIT_CONFIRMED. */
Fit fit_address(Binary *binary, const Profile *profile, const Location *location,
                uint64_t *address);

/* perf prints a function whose symbol and DWARF name differ, as a clone's do, with no module.
 * Whether such a location lies in this binary, by both its offset and its name. */
bool fit_stray_address(Binary *binary, const Profile *profile, const Location *location,
                       uint64_t *address);

#endif
