// Each rank waits for the result of the one before it, so only one works at a time.
// usage: pipeline [STEPS]
#include "work.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int steps = (int)argument(argc, argv, 1, 200);

  double value = 0;
  for (int step = 0; step < steps; ++step) {
    MPI_Recv(&value, 1, MPI_DOUBLE, rank > 0 ? rank - 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    work(10);
    MPI_Send(&value, 1, MPI_DOUBLE, rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Bcast(&value, 1, MPI_DOUBLE, ranks - 1, MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
