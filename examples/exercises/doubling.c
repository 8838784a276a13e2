// Exercise 3. This allreduce goes through rank 0. Make it take log2 p rounds, where p is a power of two.
// Check it with: spikehelm check allreduce --optimal rounds --ranks 4,8 -- ./doubling
#include <stdlib.h>

#include "exercise.h"

void allreduce(int* numbers, int count, MPI_Comm group) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  if (rank != 0) {
    MPI_Send(numbers, count, MPI_INT, 0, 0, group);
    MPI_Recv(numbers, count, MPI_INT, 0, 0, group, MPI_STATUS_IGNORE);
    return;
  }
  int* const arrived = malloc(count * sizeof(int));
  for (int other = 1; other < ranks; ++other) {
    MPI_Recv(arrived, count, MPI_INT, other, 0, group, MPI_STATUS_IGNORE);
    for (int i = 0; i < count; ++i) numbers[i] += arrived[i];
  }
  for (int other = 1; other < ranks; ++other) MPI_Send(numbers, count, MPI_INT, other, 0, group);
  free(arrived);
}
