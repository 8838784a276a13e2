#include "app/tap/communicators.h"

#include <numeric>
#include <utility>

namespace spikehelm::tap {
namespace {

constexpr int kFortranNullCommunicator = 2;

uint32_t hash_of(const std::vector<uint32_t>& members) {
  return std::hash<std::string_view>()(bytes_of(members.data(), members.size()));
}

}  // namespace

Communicators::Communicators() : null_handle_(TAP_RARE_MPI(Comm_f2c)(kFortranNullCommunicator)) {
  TAP_MPI(Comm_group)(world_handle(), &world_);
}

void Communicators::look_up(MPI_Comm handle) {
  std::shared_ptr<const Communicator>& entry = known_[handle];
  if (!entry) entry = std::make_shared<const Communicator>(describe(handle));
  last_handle_ = handle;
  last_ = &entry;
}

void Communicators::forget(MPI_Comm handle) {
  last_ = nullptr;
  known_.erase(handle);
}

std::vector<uint32_t> Communicators::members_of(MPI_Group group) const {
  int size = 0;
  TAP_MPI(Group_size)(group, &size);
  std::vector<int> own(size), in_world(size);
  std::iota(own.begin(), own.end(), 0);
  TAP_MPI(Group_translate_ranks)(group, size, own.data(), world_, in_world.data());
  TAP_MPI(Group_free)(&group);
  std::vector<uint32_t> members(size);
  for (int i = 0; i < size; ++i) members[i] = in_world[i] == MPI_UNDEFINED ? kNoPeer : in_world[i];
  return members;
}

Communicator Communicators::describe(MPI_Comm handle) {
  if (handle == nullptr || handle == null_handle_) return {};
  Communicator made;
  MPI_Group group = nullptr;
  int is_inter = 0;
  TAP_MPI(Comm_rank)(handle, &made.rank);
  TAP_MPI(Comm_test_inter)(handle, &is_inter);
  TAP_MPI(Comm_group)(handle, &group);
  made.peers = members_of(group);
  made.hash = hash_of(made.peers);
  made.is_inter = is_inter != 0;
  if (made.is_inter) {
    TAP_MPI(Comm_remote_group)(handle, &group);
    made.peers = members_of(group);
    made.hash += hash_of(made.peers);
    return made;
  }
  for (size_t i = 0; i < groups_.size() && made.group == nullptr; ++i) {
    if (groups_[i].hash == made.hash) made.group = &groups_[i];
  }
  if (made.group != nullptr || groups_.is_full()) return made;
  groups_.next().hash = made.hash;
  groups_.next().members = made.peers;
  made.group = &groups_.publish();
  return made;
}

void Communicators::report(Report& report) {
  for (size_t i = 0; i < groups_.size(); ++i) {
    Group& group = groups_[i];
    if (group.collectives.take() == 0) continue;
    GroupState& state = report.groups.emplace_back(GroupState{group.hash});
    state.collectives = group.collectives.value();
    if (std::exchange(group.is_reported, true)) continue;
    state.members = group.members.size();
    report.members.insert(report.members.end(), group.members.begin(), group.members.end());
  }
}

}  // namespace spikehelm::tap
