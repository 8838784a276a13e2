// A PMPI wrapper. It counts a rank's messages of spikes, and writes them to $SPIKEHELM_SENDS followed by the
// rank.
#include <cstdlib>
#include <fstream>
#include <map>

#include "engine/comm/communicator.h"

namespace {

struct Sent {
  uint64_t messages = 0, bytes = 0;
};

std::map<int, Sent>& sent() {
  static std::map<int, Sent> by_receiver;
  return by_receiver;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int receiver, int tag, MPI_Comm group,
              MPI_Request* request) {
  if (int size = 0; tag == spikehelm::kSpikeTag && PMPI_Type_size(type, &size) == MPI_SUCCESS) {
    ++sent()[receiver].messages;
    sent()[receiver].bytes += static_cast<uint64_t>(count) * size;
  }
  return PMPI_Isend(data, count, type, receiver, tag, group, request);
}

int MPI_Finalize() {
  int rank = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (const char* const prefix = std::getenv("SPIKEHELM_SENDS")) {
    std::ofstream file(prefix + std::to_string(rank));
    for (const auto& [receiver, to] : sent())
      file << rank << '>' << receiver << ' ' << to.messages << ' ' << to.bytes << '\n';
  }
  return PMPI_Finalize();
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
