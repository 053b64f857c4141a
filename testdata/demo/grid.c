/* Finds the highest point in each column of a grid. One line here waits for memory. */
#include <stdio.h>
#include <stdlib.h>

enum { SIZE = 4096, ROUNDS = 8 };

static int grid[SIZE][SIZE], highest[SIZE];

static void fill_grid(void) {
  for (int row = 0; row < SIZE; row++)
    for (int column = 0; column < SIZE; column++)
      grid[row][column] = row ^ column;
}

__attribute__((noinline)) static void find_highest(void) {
  for (int column = 0; column < SIZE; column++)
    for (int row = 0; row < SIZE; row++) {
      int height = grid[row][column];
      if (height > highest[column])
        highest[column] = height;
    }
}

int main(void) {
  fill_grid();
  for (int round = 0; round < ROUNDS; round++)
    find_highest();
  printf("%d\n", highest[SIZE / 2]);
  return EXIT_SUCCESS;
}
