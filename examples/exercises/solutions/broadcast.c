// A binomial tree: in each round, every rank that has the numbers tells one more.
#include "../exercise.h"

void broadcast(int* numbers, int count, int root, MPI_Comm group) {
  int rank = 0, ranks = 0;
  MPI_Comm_rank(group, &rank);
  MPI_Comm_size(group, &ranks);
  const int place = (rank - root + ranks) % ranks;  // the root's is 0
  for (int informed = 1; informed < ranks; informed *= 2) {
    if (place < informed && place + informed < ranks) {
      MPI_Send(numbers, count, MPI_INT, (rank + informed) % ranks, 0, group);
    } else if (place >= informed && place < 2 * informed) {
      MPI_Recv(numbers, count, MPI_INT, (rank - informed + ranks) % ranks, 0, group, MPI_STATUS_IGNORE);
    }
  }
}
