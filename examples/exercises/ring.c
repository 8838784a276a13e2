// Exercise 2. This ring allreduce hangs unless the vector is short. Find out why, and mend it.
// Check it with: spikehelm check allreduce --algorithm ring -- ./ring
#include <stdlib.h>

#include "exercise.h"

void allreduce(int* numbers, int count, MPI_Comm group) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  const int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks, size = count / ranks;
  int* const arrived = malloc(size * sizeof(int));
  // Each part goes round once to be summed, and once more to be shared.
  for (int step = 0; step < 2 * (ranks - 1); ++step) {
    int* const leaving = numbers + (rank - step + 2 * ranks) % ranks * size;
    int* const kept = numbers + (previous - step + 2 * ranks) % ranks * size;
    MPI_Send(leaving, size, MPI_INT, next, 0, group);
    MPI_Recv(arrived, size, MPI_INT, previous, 0, group, MPI_STATUS_IGNORE);
    for (int i = 0; i < size; ++i) kept[i] = arrived[i] + (step < ranks - 1 ? kept[i] : 0);
  }
  free(arrived);
}
