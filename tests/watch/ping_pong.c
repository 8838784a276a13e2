// Times a ping-pong through the tap and past it, in turns, and prints the ns of one call for each turn.
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>

enum { kRounds = 200000, kTurns = 15 };

typedef __typeof__(&MPI_Send) Send;
typedef __typeof__(&MPI_Recv) Receive;

static double time_calls(int rank, Send send, Receive receive) {
  int value = 0;
  const double begin = MPI_Wtime();
  for (int round = 0; round < kRounds; ++round) {
    if (rank == 0) send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    receive(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
  return 1e9 * (MPI_Wtime() - begin) / (2 * kRounds);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  void* const library = dlopen("libmpi.so", RTLD_LAZY);
  for (int turn = 0; turn < kTurns; ++turn) {
    const double plain =
        time_calls(rank, (Send)dlsym(library, "PMPI_Send"), (Receive)dlsym(library, "PMPI_Recv"));
    const double tapped = time_calls(rank, MPI_Send, MPI_Recv);
    if (rank == 0) printf("%.1f %.1f\n", plain, tapped);
  }
  MPI_Finalize();
  return 0;
}
