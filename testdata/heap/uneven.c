/* Nearly all blocks are tiny, and nearly all bytes are in the others. None is freed. */
#include <stdlib.h>

static void *volatile kept;

int main(void) {
  for (int i = 0; i < 200000; i++)
    kept = malloc(8);
  for (int i = 0; i < 5000; i++)
    kept = malloc(4096);
}
