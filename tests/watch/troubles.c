// Goes wrong, or only seems to, in the way that its argument names.
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "examples/mpi/work.h"

static void ping_pong(int rank, int rounds) {
  int value = 0;
  for (int round = 0; round < rounds && rank < 2; ++round) {
    if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD);
    MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 1) MPI_Send(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
  }
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const char* const trouble = argv[1];
  if (strcmp(trouble, "timed") == 0) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (rank == 0) printf("%ld.%09ld\n", now.tv_sec, now.tv_nsec);
    fflush(stdout);
    for (int step = 0; step < 15000; ++step) work(1), ping_pong(rank, 1);
  }
  ping_pong(rank, (int)argument(argc, argv, 2, 100));

  // The test says when to go on, with a file.
  if (strcmp(trouble, "held") == 0 || strcmp(trouble, "crash") == 0) {
    if (rank == 0) close(creat("ready", 0600));
    while (access("go", F_OK) != 0) usleep(10000);
    if (trouble[0] == 'c' && rank == 0) raise(SIGKILL);
    ping_pong(rank, 5000);
  }
  if (strcmp(trouble, "abort") == 0 && rank == 1) MPI_Abort(MPI_COMM_WORLD, 42);
  if (strcmp(trouble, "abort") == 0) MPI_Barrier(MPI_COMM_WORLD);
  if (strcmp(trouble, "forgotten") == 0 && rank == 1) MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
  return 0;
}
