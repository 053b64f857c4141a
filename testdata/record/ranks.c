/* Rank N of an MPI job works for N + 1 tenths of a second. */
#include "spin.h"

/* Declared here, so that tools can read this file without MPI's header. */
int MPI_Init(int *argc, char ***argv);
int MPI_Finalize(void);

#include <stdlib.h>

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  const char *rank = getenv("OMPI_COMM_WORLD_RANK");
  SPIN(0.1 * (1 + strtod(rank ? rank : "0", NULL))) /* the work */
  return MPI_Finalize();
}
