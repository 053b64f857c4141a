/* Picks allocations by their bytes, without bias. This is arithmetic alone, and needs no libm.
 *
 * Every byte is picked with the same small chance, so the gaps between picked bytes are
 * exponential. A block of Z bytes is then picked with p = 1 - exp(-Z / mean), and stands for 1 / p
 * like it. */
#ifndef BMON_HEAP_CHANCE_H
#define BMON_HEAP_CHANCE_H

#include <stdint.h>

/* Any seed will do for `state`. */
uint64_t next_random(uint64_t *state);

/* The bytes up to and including the next one that is picked. */
int64_t draw_gap(uint64_t *state, uint64_t mean);

/* What a picked block stands for. A block of no bytes is picked as one of one byte is. */
typedef struct {
  uint64_t bytes, blocks;
} Worth;

Worth worth_of_pick(uint64_t *state, uint64_t size, uint64_t mean);

#endif
