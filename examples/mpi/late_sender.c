// All ranks work equally long, but one works before it sends, and the others only once they have received.
// usage: late_sender [STEPS [RANK]]
#include "work.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int steps = (int)argument(argc, argv, 1, 300), late = (int)argument(argc, argv, 2, 1);

  double value = 0;
  for (int step = 0; step < steps; ++step) {
    if (rank == late) {
      work(15);
      for (int other = 0; other < ranks; ++other) {
        if (other != rank) MPI_Send(&value, 1, MPI_DOUBLE, other, 0, MPI_COMM_WORLD);
      }
    } else {
      MPI_Recv(&value, 1, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
      work(15);
    }
    MPI_Barrier(MPI_COMM_WORLD);
  }
  MPI_Finalize();
  return 0;
}
