/* For the hash functions of GHashTable keys that have several parts. */
#ifndef BPROF_BASE_HASH_H
#define BPROF_BASE_HASH_H

#include <stdint.h>

/* Takes one more value into a hash. Every bit of the result depends on both. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash + value + 1) * UINT64_C(0x9e3779b97f4a7c15);
  return hash ^ (hash >> 32);
}

#endif
