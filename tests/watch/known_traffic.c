// Uses every kind of message and collective, and prints what it has sent and called by its own count.
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

enum { kMostRanks = 8, kThreads = 3, kRounds = 300, kRoom = 200000 };

static int rank, ranks, next, previous;
static _Atomic long bytes[kMostRanks], messages[kMostRanks], checksum;
static int out[kRoom], in[kRoom];

static void count(int to, long size) {
  bytes[to] += size;
  messages[to] += 1;
}

static void blocking(void) {
  static char attached[4096];
  MPI_Request request;
  MPI_Buffer_attach(attached, sizeof attached);
  MPI_Irecv(in, kRoom, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
  MPI_Ssend(out, 100000 + rank, MPI_INT, next, 1, MPI_COMM_WORLD);
  count(next, 4 * (100000 + rank));
  MPI_Status status;
  MPI_Wait(&request, &status);
  checksum += in[5] + status.MPI_SOURCE + status.MPI_TAG;
  MPI_Bsend(out, 3, MPI_INT, next, 2, MPI_COMM_WORLD);
  count(next, 12);
  MPI_Message message;
  MPI_Mprobe(previous, 2, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
  MPI_Mrecv(in, 3, MPI_INT, &message, MPI_STATUS_IGNORE);
  MPI_Send(out, 9, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
  MPI_Sendrecv(out, 0, MPI_INT, rank, 3, in, 1, MPI_INT, rank, 3, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  count(rank, 0);
  MPI_Sendrecv_replace(in, 7, MPI_INT, previous, 4, next, 4, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  count(previous, 28);
}

// The type is freed before the sends start, and its gaps are no payload.
static void persistent_with_derived_type(void) {
  MPI_Datatype strided;
  MPI_Type_vector(5, 2, 7, MPI_INT, &strided);
  MPI_Type_commit(&strided);
  MPI_Request requests[2];
  MPI_Send_init(out, 3, strided, next, 5, MPI_COMM_WORLD, &requests[0]);
  MPI_Recv_init(in, 30, MPI_INT, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD, &requests[1]);
  MPI_Type_free(&strided);
  for (int round = 0; round < 10; ++round) {
    MPI_Startall(2, requests);
    count(next, 120);
    int index = 0, done = 0, indices[2];
    if (round % 3 == 0) MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    if (round % 3 == 1) MPI_Waitsome(2, requests, &done, indices, MPI_STATUSES_IGNORE);
    for (done = 0; !done;) MPI_Testall(2, requests, &done, MPI_STATUSES_IGNORE);
    checksum += in[29];
  }
  MPI_Request_free(&requests[0]);
  MPI_Request_free(&requests[1]);
}

// The two communicators may get the same handle, and number their ranks differently.
static void other_communicators(void) {
  MPI_Comm part, inter;
  MPI_Request request;
  for (int sign = -1; sign <= 1; sign += 2) {
    MPI_Comm_split(MPI_COMM_WORLD, 0, sign * rank, &part);
    int own = 0;
    MPI_Comm_rank(part, &own);
    MPI_Isend(out, 11, MPI_INT, (own + 1) % ranks, 6, part, &request);
    count(sign < 0 ? previous : next, 44);
    MPI_Recv(in, 11, MPI_INT, MPI_ANY_SOURCE, 6, part, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_free(&part);
  }
  MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &part);
  MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, 1 - rank % 2, 7, &inter);
  MPI_Sendrecv(out, 13, MPI_INT, rank / 2, 8, in, 13, MPI_INT, rank / 2, 8, inter, MPI_STATUS_IGNORE);
  count(rank ^ 1, 52);
  MPI_Barrier(inter);
}

static void failures(void) {
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
  checksum += MPI_Send(out, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) == MPI_ERR_RANK;
  checksum += MPI_Send(out, 1, MPI_DATATYPE_NULL, next, 0, MPI_COMM_WORLD) == MPI_ERR_TYPE;
  checksum += MPI_Send(out, 1, MPI_INT, 0, 0, MPI_COMM_NULL) == MPI_ERR_COMM;
  MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
  MPI_Request request;
  MPI_Irecv(in, 1, MPI_INT, previous, 9, MPI_COMM_WORLD, &request);
  MPI_Cancel(&request);
  MPI_Wait(&request, MPI_STATUS_IGNORE);
}

// Every rank gives two numbers to each part, and passes nothing for the arguments that do not count.
static void collectives(void) {
  MPI_Comm world = MPI_COMM_WORLD, ring;
  int twos[kMostRanks], places[kMostRanks], offsets[kMostRanks];
  MPI_Datatype types[kMostRanks];
  for (int i = 0; i < kMostRanks; ++i) twos[i] = 2, places[i] = 2 * i, offsets[i] = 8 * i, types[i] = MPI_INT;
  const int is_root = rank == 1;
  MPI_Datatype at_root = is_root ? MPI_INT : MPI_DATATYPE_NULL;
  MPI_Bcast(in, 2, MPI_INT, 1, world);
  MPI_Gather(is_root ? MPI_IN_PLACE : out, 2, is_root ? MPI_DATATYPE_NULL : MPI_INT, in, 2, at_root, 1,
             world);
  MPI_Gatherv(out, 2, MPI_INT, in, is_root ? twos : NULL, places, at_root, 1, world);
  MPI_Scatter(out, 2, at_root, in, 2, MPI_INT, 1, world);
  MPI_Scatterv(out, is_root ? twos : NULL, places, at_root, in, 2, MPI_INT, 1, world);
  MPI_Allgather(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, 2, MPI_INT, world);
  MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in, twos, places, MPI_INT, world);
  MPI_Alltoall(out, 2, MPI_INT, in, 2, MPI_INT, world);
  MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, MPI_DATATYPE_NULL, in, twos, places, MPI_INT, world);
  MPI_Alltoallw(out, twos, offsets, types, in, twos, offsets, types, world);
  MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, 1, world);
  MPI_Reduce_scatter(out, in, twos, MPI_INT, MPI_SUM, world);
  MPI_Reduce_scatter_block(out, in, 2, MPI_INT, MPI_SUM, world);
  MPI_Scan(out, in, 2, MPI_INT, MPI_SUM, world);
  MPI_Exscan(out, in, 2, MPI_INT, MPI_SUM, world);
  MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, world);
  checksum += in[1];
  MPI_Request requests[3];
  MPI_Iallreduce(out, in, 2, MPI_INT, MPI_SUM, world, &requests[0]);
  MPI_Ibcast(in + 2, 2, MPI_INT, 1, world, &requests[1]);
  MPI_Ibarrier(world, &requests[2]);
  MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
  MPI_Cart_create(world, 1, &ranks, (int[]){1}, 0, &ring);
  MPI_Neighbor_alltoall(out, 2, MPI_INT, in, 2, MPI_INT, ring);
  MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, MPI_INT, ring);

  MPI_Win window;
  int* exposed = NULL;
  MPI_Win_allocate(64, 4, MPI_INFO_NULL, world, &exposed, &window);
  MPI_Win_fence(0, window);
  MPI_Put(out, 2, MPI_INT, next, 0, 2, MPI_INT, window);
  MPI_Win_fence(0, window);
  MPI_Win_free(&window);
}

static void* exchange_in_thread(void* own_tag) {
  const int tag = *(int*)own_tag;
  for (int round = 0; round < kRounds; ++round) {
    int received[64];
    MPI_Request requests[2];
    MPI_Irecv(received, 64, MPI_INT, previous, tag, MPI_COMM_WORLD, &requests[0]);
    MPI_Issend(out, 1 + round % 50, MPI_INT, next, tag, MPI_COMM_WORLD, &requests[1]);
    count(next, 4L * (1 + round % 50));
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    checksum += received[0];
  }
  return NULL;
}

int main(int argc, char** argv) {
  int provided = 0, tags[kThreads] = {20, 21, 22};
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (provided != MPI_THREAD_MULTIPLE || ranks > kMostRanks || ranks % 2 != 0) MPI_Abort(MPI_COMM_WORLD, 1);
  next = (rank + 1) % ranks;
  previous = (rank + ranks - 1) % ranks;
  for (int i = 0; i < kRoom; ++i) out[i] = i % 1000 + rank;

  blocking();
  MPI_Pcontrol(1, "outer <&>");
  persistent_with_derived_type();
  MPI_Pcontrol(1, "inner");
  other_communicators();
  MPI_Pcontrol(-1, "inner");
  MPI_Pcontrol(-1, "outer <&>");
  MPI_Pcontrol(1, (const char*)8);
  failures();
  MPI_Pcontrol(0);
  collectives();
  pthread_t threads[kThreads];
  for (int i = 0; i < kThreads; ++i) pthread_create(&threads[i], NULL, exchange_in_thread, &tags[i]);
  for (int i = 0; i < kThreads; ++i) pthread_join(threads[i], NULL);

  // The tap has sent nothing that a wildcard could match.
  int found = 0;
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
  char line[512];
  sprintf(line, "%d %ld %d", rank, (long)checksum, found);
  for (int i = 0; i < ranks; ++i) sprintf(line + strlen(line), " %ld %ld", (long)bytes[i], (long)messages[i]);
  puts(line);
  MPI_Finalize();
  return 0;
}
