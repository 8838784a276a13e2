// Translates the ranks of the program's communicators into those of MPI_COMM_WORLD, with local calls alone.
#pragma once

#include <memory>
#include <unordered_map>

#include "app/tap/counters.h"
#include "app/tap/library.h"

namespace spikehelm::tap {

// All communicators with the same ranks count their collectives together.
struct Group {
  uint32_t hash = 0;
  std::vector<uint32_t> members;
  Counter collectives;
  bool is_reported = false;
};

struct Communicator {
  uint32_t hash = 0;            // the same on all its ranks
  std::vector<uint32_t> peers;  // by the rank that a send names; kNoPeer for a process of another job
  int rank = 0;
  bool is_inter = false;
  Group* group = nullptr;  // null for an intercommunicator, and once there are too many groups

  uint32_t in_world(int peer) const {
    if (peer == MPI_ANY_SOURCE) return kAnyPeer;
    return static_cast<size_t>(peer) < peers.size() ? peers[peer] : kNoPeer;
  }
};

// Open MPI's own handle is the address of a variable, which the tap does not link.
inline MPI_Comm world_handle() { return TAP_RARE_MPI(Comm_f2c)(0); }

class Communicators {
 public:
  Communicators();

  // An invalid handle gives one without peers, and is left for the library to refuse.
  const std::shared_ptr<const Communicator>& find(MPI_Comm handle) {
    if (handle != last_handle_ || last_ == nullptr) look_up(handle);
    return *last_;
  }

  void forget(MPI_Comm handle);  // the library may use it again for another
  void report(Report& report);

 private:
  void look_up(MPI_Comm handle);
  Communicator describe(MPI_Comm handle);
  std::vector<uint32_t> members_of(MPI_Group group) const;  // it frees the group

  MPI_Group world_ = nullptr;
  MPI_Comm null_handle_, last_handle_ = nullptr;
  const std::shared_ptr<const Communicator>* last_ = nullptr;
  std::unordered_map<MPI_Comm, std::shared_ptr<const Communicator>> known_;
  GrowingList<Group, kMostGroups> groups_;
};

}  // namespace spikehelm::tap
