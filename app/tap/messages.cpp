#include "app/tap/messages.h"

namespace spikehelm::tap {
namespace {

// The count and the flag are Open MPI's own members, which spare a call.
void complete_receive(Call& call, const Request& request, const MPI_Status& status) {
  Part part = request.part;
  if (request.communicator) part.peer = request.communicator->in_world(status.MPI_SOURCE);
  if (part.peer >= kAnyPeer || status._cancelled != 0) return;
  part.tag = status.MPI_TAG;
  part.bytes = status._ucount;
  if (part.role == Role::receive) call.rank().peers.count_received(part);
  call.add(part);
}

}  // namespace

void Receive::complete(Call& call) const { complete_receive(call, request_, *status_); }

void remember(Call& call, MPI_Request handle, Request request) {
  request.made_at = ++call.rank().requests_made;
  call.rank().requests.insert_or_assign(handle, std::move(request));
}

void start(Call& call, MPI_Request before, MPI_Request handle) {
  auto& requests = call.rank().requests;
  const auto found = requests.find(before);
  if (found == requests.end()) return;
  found->second.is_active = true;
  if (Part part = found->second.part; part.role == Role::await_send) {
    part.role = Role::start_send;
    count_sent(call, part);
  }
  if (handle != before) remember(call, handle, std::move(requests.extract(found).mapped()));
}

Requests::Requests(Call& call, int count, const MPI_Request* handles)
    : call_(call), made_before_(call.rank().requests_made) {
  ThreadState& thread = call.thread();
  thread.handles.assign(handles, handles + (handles != nullptr ? std::max(count, 0) : 0));
  const auto& requests = call.rank().requests;
  for (size_t i = 0; i < std::min(thread.handles.size(), OpenCall::kMostParts); ++i) {
    const auto found = requests.find(thread.handles[i]);
    if (found != requests.end() && found->second.is_active) call.add(found->second.part);
  }
}

// Open MPI writes MPI_STATUS_IGNORE and MPI_STATUSES_IGNORE alike.
MPI_Status* Requests::statuses(MPI_Status* given, int count) {
  if (given != MPI_STATUSES_IGNORE || count <= 0) return statuses_ = given;
  std::vector<MPI_Status>& own = call_.thread().statuses;
  if (std::ssize(own) < count) own.resize(count);
  return statuses_ = own.data();
}

void Requests::complete(int index, int status_index) {
  const std::vector<MPI_Request>& handles = call_.thread().handles;
  if (static_cast<size_t>(index) >= handles.size()) return;  // MPI_UNDEFINED
  auto& requests = call_.rank().requests;
  const auto found = requests.find(handles[index]);
  // Another thread may have got the same handle for a new request already.
  if (found == requests.end() || found->second.made_at > made_before_) return;
  Request& request = found->second;
  if (!std::exchange(request.is_active, false)) return;
  request.part.role == Role::receive ? complete_receive(call_, request, statuses_[status_index])
                                     : call_.add(request.part);
  if (!request.is_persistent) requests.erase(found);
}

void Requests::complete_all() {
  for (int index = 0; index < std::ssize(call_.thread().handles); ++index) complete(index, index);
}

}  // namespace spikehelm::tap
