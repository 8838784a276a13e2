// Exercise 1. This broadcast is right, but takes p - 1 rounds. Make it a binomial tree, for any p and root.
// Check it with: spikehelm check broadcast --algorithm binomial -- ./broadcast
#include "exercise.h"

void broadcast(int* numbers, int count, int root, MPI_Comm group) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  if (rank != root) {
    MPI_Recv(numbers, count, MPI_INT, root, 0, group, MPI_STATUS_IGNORE);
    return;
  }
  for (int other = 0; other < ranks; ++other) {
    if (other != root) MPI_Send(numbers, count, MPI_INT, other, 0, group);
  }
}
