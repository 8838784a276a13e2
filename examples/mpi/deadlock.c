// Every rank of a ring sends before it receives. That works while MPI buffers the messages, and hangs once
// they are too large for that. usage: deadlock [BYTES]
#include "work.h"

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const int bytes = (int)argument(argc, argv, 1, 1000000);

  char* const buffer = calloc(bytes, 1);
  MPI_Send(buffer, bytes, MPI_BYTE, (rank + 1) % ranks, 7, MPI_COMM_WORLD);
  MPI_Recv(buffer, bytes, MPI_BYTE, (rank + ranks - 1) % ranks, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  free(buffer);
  MPI_Finalize();
  return 0;
}
