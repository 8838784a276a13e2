// Recursive doubling, for a power of two of ranks: pairs swap their sums, twice as far apart each time.
#include <stdlib.h>

#include "../exercise.h"

void allreduce(int* numbers, int count, MPI_Comm group) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  int* const arrived = malloc(count * sizeof(int));
  for (int distance = 1; distance < ranks; distance *= 2) {
    const int partner = rank ^ distance;
    MPI_Sendrecv(numbers, count, MPI_INT, partner, 0, arrived, count, MPI_INT, partner, 0, group,
                 MPI_STATUS_IGNORE);
    for (int i = 0; i < count; ++i) numbers[i] += arrived[i];
  }
  free(arrived);
}
