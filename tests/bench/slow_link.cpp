// Preloaded into the ranks of one machine, it hides each p2p spike message until $SPIKEHELM_LATENCY_US after
// it was sent. The time of sending goes ahead in a message of its own.
#include <cstdlib>
#include <map>

#include "engine/comm/communicator.h"

namespace {

constexpr int kStampTag = 30'000;

double latency_s() {
  static const char* const given = std::getenv("SPIKEHELM_LATENCY_US");
  static const double seconds = given != nullptr ? 1e-6 * std::strtod(given, nullptr) : 0;
  return seconds;
}

bool is_due(int sender, MPI_Comm group) {
  static std::map<int, double> due_s;
  double& due = due_s[sender];
  int stamped = 0;
  if (due == 0) PMPI_Iprobe(sender, kStampTag, group, &stamped, MPI_STATUS_IGNORE);
  if (stamped != 0) PMPI_Recv(&due, 1, MPI_DOUBLE, sender, kStampTag, group, MPI_STATUS_IGNORE);
  if (due == 0 || spikehelm::wall_seconds() < due) return false;
  due = 0;
  return true;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
int MPI_Isend(const void* data, int count, MPI_Datatype type, int receiver, int tag, MPI_Comm group,
              MPI_Request* request) {
  const double due = spikehelm::wall_seconds() + latency_s();
  if (tag == spikehelm::kSpikeTag) PMPI_Send(&due, 1, MPI_DOUBLE, receiver, kStampTag, group);
  return PMPI_Isend(data, count, type, receiver, tag, group, request);
}

int MPI_Improbe(int sender, int tag, MPI_Comm group, int* found, MPI_Message* message, MPI_Status* status) {
  if (tag != spikehelm::kSpikeTag) return PMPI_Improbe(sender, tag, group, found, message, status);
  *found = is_due(sender, group) ? 1 : 0;
  return *found != 0 ? PMPI_Mprobe(sender, tag, group, message, status) : MPI_SUCCESS;
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
