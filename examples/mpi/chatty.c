// The ranks exchange far more than they compute, in many small messages or a few large ones.
// usage: chatty [STEPS [MESSAGES [BYTES]]]
#include "work.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int steps = (int)argument(argc, argv, 1, 1000), messages = (int)argument(argc, argv, 2, 10000);
  const int bytes = (int)argument(argc, argv, 3, 8);

  char* const buffer = calloc(bytes, 2);
  for (int step = 0; step < steps; ++step) {
    work(2);
    for (int message = 0; message < messages; ++message) {
      MPI_Sendrecv(buffer, bytes, MPI_BYTE, (rank + 1) % ranks, 0, buffer + bytes, bytes, MPI_BYTE,
                   (rank + ranks - 1) % ranks, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
  }
  free(buffer);
  MPI_Finalize();
  return 0;
}
