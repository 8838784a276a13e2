// Calls an exercise's function once, and compares its result with the library's.
// Build it with the exercise: mpicc -g driver.c broadcast.c -o broadcast
#include <stdio.h>
#include <stdlib.h>

#include "exercise.h"

// The linker leaves the one that the exercise lacks null.
#pragma weak broadcast
#pragma weak allreduce

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // Even one rank's share is too large for MPI to buffer, so an unsafe order of sends shows.
  const int count = 32768 * ranks, root = ranks / 2;
  int* const numbers = malloc(count * sizeof(int));
  int* const expected = malloc(count * sizeof(int));
  for (int i = 0; i < count; ++i) numbers[i] = expected[i] = (rank + 1) * (i % 1009 + 1);
  if (broadcast) {
    broadcast(numbers, count, root, MPI_COMM_WORLD);
    MPI_Bcast(expected, count, MPI_INT, root, MPI_COMM_WORLD);
  } else if (allreduce) {
    allreduce(numbers, count, MPI_COMM_WORLD);
    MPI_Allreduce(MPI_IN_PLACE, expected, count, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
  } else {
    fprintf(stderr, "The exercise defines neither broadcast() nor allreduce().\n");
    MPI_Abort(MPI_COMM_WORLD, 2);
  }

  int i = 0;
  while (i < count && numbers[i] == expected[i]) ++i;
  if (i < count)
    fprintf(stderr, "Rank %d has %d in place %d, but should have %d.\n", rank, numbers[i], i, expected[i]);
  free(numbers);
  free(expected);
  MPI_Finalize();
  return i < count;
}
