// Observes the point-to-point calls, and those that complete requests.
#pragma once

#include "app/tap/call.h"

namespace spikehelm::tap {

// Call it only with a type that the library has accepted.
inline uint64_t bytes_of(int64_t count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) TAP_MPI(Type_size_x)(type, &size);
  return count * size;
}

inline Part message(Call& call, Role role, int peer, int tag, MPI_Comm handle) {
  const Communicator& communicator = *call.rank().communicators.find(handle);
  return {role, communicator.in_world(peer), tag == MPI_ANY_TAG ? kAnyTag : tag, communicator.hash};
}

inline void count_sent(Call& call, Part part) {
  if (part.peer >= kAnyPeer) return;
  call.rank().peers.count_sent(part);
  call.add_bytes(part.bytes);
  call.add(part);
}

// A receive, whose status says what has really arrived.
class Receive {
 public:
  Receive(Call& call, Role role, int source, int tag, MPI_Comm handle)
      : request_{message(call, role, source, tag, handle)} {
    if (source == MPI_ANY_SOURCE) request_.communicator = call.rank().communicators.find(handle);
  }

  const Request& request() const { return request_; }
  MPI_Status* status(MPI_Status* given) {
    return status_ = given != MPI_STATUS_IGNORE ? given : &own_status_;
  }
  void complete(Call& call) const;

 private:
  Request request_;
  MPI_Status own_status_{};
  MPI_Status* status_ = nullptr;
};

void remember(Call& call, MPI_Request handle, Request request);
// Open MPI may give a persistent request another handle when it is started.
void start(Call& call, MPI_Request before, MPI_Request handle);

// The requests that a call waits for or tests. The library overwrites the handles of those that complete.
class Requests {
 public:
  Requests(Call& call, int count, const MPI_Request* handles);

  MPI_Status* statuses(MPI_Status* given, int count);
  void complete(int index, int status_index);
  void complete_all();

 private:
  Call& call_;
  uint64_t made_before_;
  MPI_Status* statuses_ = nullptr;
};

template <class Library>
int blocking_send(Call& call, Library library, const void* data, int count, MPI_Datatype type, int to,
                  int tag, MPI_Comm handle) {
  Part part = message(call, Role::send, to, tag, handle);
  call.add(part);
  const int result = call.run(library, data, count, type, to, tag, handle);
  if (result != MPI_SUCCESS) return result;
  part.bytes = bytes_of(count, type);
  count_sent(call, part);
  return result;
}

template <bool kPersistent, class Library>
int requested_send(Call& call, Library library, const void* data, int count, MPI_Datatype type, int to,
                   int tag, MPI_Comm handle, MPI_Request* request) {
  const int result = call.run(library, data, count, type, to, tag, handle, request);
  if (result != MPI_SUCCESS) return result;
  Part part = message(call, Role::start_send, to, tag, handle);
  part.bytes = bytes_of(count, type);
  if (!kPersistent) count_sent(call, part);
  part.role = Role::await_send;
  remember(call, *request, {part, nullptr, kPersistent, !kPersistent});
  return result;
}

template <bool kPersistent, class Library>
int requested_receive(Call& call, Library library, void* data, int count, MPI_Datatype type, int from,
                      int tag, MPI_Comm handle, MPI_Request* request) {
  const int result = call.run(library, data, count, type, from, tag, handle, request);
  if (result != MPI_SUCCESS) return result;
  const Receive receive(call, Role::receive, from, tag, handle);
  remember(call, *request,
           {receive.request().part, receive.request().communicator, kPersistent, !kPersistent});
  return result;
}

// `run` takes the status. `found` is null for a call that blocks.
template <class Run>
int receiving(Call& call, Receive receive, MPI_Status* status, const int* found, Run run) {
  call.add(receive.request().part);
  if (found != nullptr) call.set_polls();
  const int result = run(receive.status(status));
  if (result != MPI_SUCCESS) return result;
  found == nullptr || *found != 0 ? receive.complete(call) : call.found_nothing();
  return result;
}

template <class Run>
int exchanging(Call& call, Part part, int count, MPI_Datatype type, Receive receive, MPI_Status* status,
               Run run) {
  call.add(part);
  const int result = receiving(call, std::move(receive), status, nullptr, run);
  if (result != MPI_SUCCESS) return result;
  part.bytes = bytes_of(count, type);
  count_sent(call, part);
  return result;
}

// `found` is null for a call that blocks.
template <class Run>
int completing_all(Call& call, int count, MPI_Request* handles, MPI_Status* statuses, const int* found,
                   Run run) {
  Requests requests(call, count, handles);
  if (found != nullptr) call.set_polls();
  const int result = run(requests.statuses(statuses, count));
  if (result != MPI_SUCCESS) return result;
  found == nullptr || *found != 0 ? requests.complete_all() : call.found_nothing();
  return result;
}

// It completes `*completed` requests, or one if that is null.
template <class Run>
int completing_some(Call& call, int count, MPI_Request* handles, const int* completed, const int* indices,
                    MPI_Status* statuses, Run run) {
  Requests requests(call, count, handles);
  call.set_needs_one();
  const int result = run(requests.statuses(statuses, std::max(count, 1)));
  if (result != MPI_SUCCESS) return result;
  const int done = completed == nullptr ? 1 : *completed;
  if (done == 0) call.found_nothing();
  for (int i = 0; i < done; ++i) requests.complete(indices[i], i);
  return result;
}

template <Function kFunction, Function... kOthers>
concept OneOf = ((kFunction == kOthers) || ...);

template <Function kFunction>
struct Of {};

// Each overload of observe() runs a call of the functions that it names.
using enum Function;

template <Function kFunction>
requires OneOf<kFunction, Send, Bsend, Ssend, Rsend>
int observe(Of<kFunction>, Call& call, auto library, auto... arguments) {
  return blocking_send(call, library, arguments...);
}

template <Function kFunction>
requires OneOf<kFunction, Isend, Ibsend, Issend, Irsend, Send_init, Bsend_init, Ssend_init, Rsend_init>
int observe(Of<kFunction>, Call& call, auto library, auto... arguments) {
  return requested_send<name_of(kFunction).ends_with("_init")>(call, library, arguments...);
}

template <Function kFunction>
requires OneOf<kFunction, Irecv, Recv_init>
int observe(Of<kFunction>, Call& call, auto library, auto... arguments) {
  return requested_receive<kFunction == Recv_init>(call, library, arguments...);
}

int observe(Of<Recv>, Call& call, auto library, void* data, int count, MPI_Datatype type, int from, int tag,
            MPI_Comm handle, MPI_Status* status) {
  return receiving(call, {call, Role::receive, from, tag, handle}, status, nullptr, [&](MPI_Status* own) {
    return call.run(library, data, count, type, from, tag, handle, own);
  });
}

int observe(Of<Probe>, Call& call, auto library, int from, int tag, MPI_Comm handle, MPI_Status* status) {
  return receiving(call, {call, Role::probe, from, tag, handle}, status, nullptr,
                   [&](MPI_Status* own) { return call.run(library, from, tag, handle, own); });
}

int observe(Of<Iprobe>, Call& call, auto library, int from, int tag, MPI_Comm handle, int* found,
            MPI_Status* status) {
  return receiving(call, {call, Role::probe, from, tag, handle}, status, found,
                   [&](MPI_Status* own) { return call.run(library, from, tag, handle, found, own); });
}

// A matching probe takes its message, so it counts as the receive.
int observe(Of<Mprobe>, Call& call, auto library, int from, int tag, MPI_Comm handle, MPI_Message* taken,
            MPI_Status* status) {
  return receiving(call, {call, Role::receive, from, tag, handle}, status, nullptr,
                   [&](MPI_Status* own) { return call.run(library, from, tag, handle, taken, own); });
}

int observe(Of<Improbe>, Call& call, auto library, int from, int tag, MPI_Comm handle, int* found,
            MPI_Message* taken, MPI_Status* status) {
  return receiving(call, {call, Role::receive, from, tag, handle}, status, found,
                   [&](MPI_Status* own) { return call.run(library, from, tag, handle, found, taken, own); });
}

template <Function kFunction>
requires OneOf<kFunction, Mrecv, Imrecv>
int observe(Of<kFunction>, Call& call, auto library, auto... arguments) {
  return call.run(library, arguments...);
}

int observe(Of<Sendrecv>, Call& call, auto library, const void* data, int count, MPI_Datatype type, int to,
            int tag, void* room, int room_count, MPI_Datatype room_type, int from, int from_tag,
            MPI_Comm handle, MPI_Status* status) {
  return exchanging(call, message(call, Role::send, to, tag, handle), count, type,
                    {call, Role::receive, from, from_tag, handle}, status, [&](MPI_Status* own) {
                      return call.run(library, data, count, type, to, tag, room, room_count, room_type, from,
                                      from_tag, handle, own);
                    });
}

int observe(Of<Sendrecv_replace>, Call& call, auto library, void* data, int count, MPI_Datatype type, int to,
            int tag, int from, int from_tag, MPI_Comm handle, MPI_Status* status) {
  return exchanging(call, message(call, Role::send, to, tag, handle), count, type,
                    {call, Role::receive, from, from_tag, handle}, status, [&](MPI_Status* own) {
                      return call.run(library, data, count, type, to, tag, from, from_tag, handle, own);
                    });
}

int observe(Of<Start>, Call& call, auto library, MPI_Request* handle) {
  MPI_Request before = handle != nullptr ? *handle : nullptr;
  const int result = call.run(library, handle);
  if (result == MPI_SUCCESS) start(call, before, *handle);
  return result;
}

int observe(Of<Startall>, Call& call, auto library, int count, MPI_Request* handles) {
  std::vector<MPI_Request>& before = call.thread().handles;
  before.assign(handles, handles + (handles != nullptr ? std::max(count, 0) : 0));
  const int result = call.run(library, count, handles);
  for (size_t i = 0; i < before.size() && result == MPI_SUCCESS; ++i) start(call, before[i], handles[i]);
  return result;
}

int observe(Of<Request_free>, Call& call, auto library, MPI_Request* handle) {
  if (handle != nullptr) call.rank().requests.erase(*handle);
  return call.run(library, handle);
}

int observe(Of<Wait>, Call& call, auto library, MPI_Request* handle, MPI_Status* status) {
  return completing_all(call, 1, handle, status, nullptr,
                        [&](MPI_Status* own) { return call.run(library, handle, own); });
}

int observe(Of<Test>, Call& call, auto library, MPI_Request* handle, int* found, MPI_Status* status) {
  return completing_all(call, 1, handle, status, found,
                        [&](MPI_Status* own) { return call.run(library, handle, found, own); });
}

int observe(Of<Waitall>, Call& call, auto library, int count, MPI_Request* handles, MPI_Status* statuses) {
  return completing_all(call, count, handles, statuses, nullptr,
                        [&](MPI_Status* own) { return call.run(library, count, handles, own); });
}

int observe(Of<Testall>, Call& call, auto library, int count, MPI_Request* handles, int* found,
            MPI_Status* statuses) {
  return completing_all(call, count, handles, statuses, found,
                        [&](MPI_Status* own) { return call.run(library, count, handles, found, own); });
}

int observe(Of<Waitany>, Call& call, auto library, int count, MPI_Request* handles, int* index,
            MPI_Status* status) {
  return completing_some(call, count, handles, nullptr, index, status,
                         [&](MPI_Status* own) { return call.run(library, count, handles, index, own); });
}

int observe(Of<Testany>, Call& call, auto library, int count, MPI_Request* handles, int* index, int* found,
            MPI_Status* status) {
  call.set_polls();
  return completing_some(call, count, handles, found, index, status, [&](MPI_Status* own) {
    return call.run(library, count, handles, index, found, own);
  });
}

template <Function kFunction>
requires OneOf<kFunction, Waitsome, Testsome>
int observe(Of<kFunction>, Call& call, auto library, int count, MPI_Request* handles, int* completed,
            int* indices, MPI_Status* statuses) {
  if (kFunction == Testsome) call.set_polls();
  return completing_some(call, count, handles, completed, indices, statuses, [&](MPI_Status* own) {
    return call.run(library, count, handles, completed, indices, own);
  });
}

}  // namespace spikehelm::tap
