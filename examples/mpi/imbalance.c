// One rank has more of the work than the others. With a FACTOR of 1 the program is healthy.
// usage: imbalance [STEPS [RANK [FACTOR]]]
#include "work.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int steps = (int)argument(argc, argv, 1, 500), heavy = (int)argument(argc, argv, 2, 1);
  const double factor = argument(argc, argv, 3, 2);
  const double share =
      (rank == heavy ? factor : 1) * ranks / (ranks - 1 + factor);  // the total stays the same

  static double edge[512], halo[512];
  for (int step = 0; step < steps; ++step) {
    MPI_Pcontrol(1, "solve");
    work(16 * share);
    MPI_Sendrecv(edge, 512, MPI_DOUBLE, (rank + 1) % ranks, 0, halo, 512, MPI_DOUBLE,
                 (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Allreduce(MPI_IN_PLACE, edge, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    MPI_Pcontrol(-1, "solve");

    MPI_Pcontrol(1, "update");
    work(4);
    MPI_Pcontrol(-1, "update");
  }
  MPI_Finalize();
  return 0;
}
