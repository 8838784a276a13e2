#include "app/tap/call.h"

#include <pthread.h>

namespace spikehelm::tap {
namespace {

constexpr Nanoseconds kLongestPollingGap = 20'000;  // more than this between two tests is work
constexpr Nanoseconds kPollingSeenFor = 1'000'000;
constexpr Nanoseconds kShortestLocalCall = 2'000;  // that is worth tracing

// A thread_local object would be destroyed before the program's own exit handlers call MPI.
thread_local ThreadState* own_state = nullptr;

}  // namespace

ThreadState::ThreadState(Rank& rank) {
  const auto free =
      std::ranges::find_if(rank.open_calls, [](OpenCall& each) { return !each.is_taken.exchange(true); });
  if (free != rank.open_calls.end()) open_call = &*free;
}

ThreadState::~ThreadState() {
  if (open_call != nullptr) open_call->is_taken = false;
}

ThreadState& state_of_thread(Rank& rank) {
  if (own_state != nullptr) return *own_state;
  static const pthread_key_t kKey = [] {
    pthread_key_t key{};
    pthread_key_create(&key, [](void*) { delete std::exchange(own_state, nullptr); });
    return key;
  }();
  own_state = new ThreadState(rank);
  pthread_setspecific(kKey, own_state);
  return *own_state;
}

void Call::enter() {
  entered_ = event_.begin = rank_.clock.now();
  event_.site = site_->index;
  if (event_.polls && entered_ - thread_.polled_at < kLongestPollingGap) event_.begin = thread_.polling_since;
  if (rank_.threads_in_mpi++ == 0) rank_.in_mpi.start(entered_);
  if (thread_.open_call != nullptr) thread_.open_call->open(event_, thread_.parts);
  thread_.parts.clear();
  lock_.unlock();
}

void Call::leave() {
  lock_.lock();
  event_.end = std::max(rank_.clock.now(), entered_);
  if (--rank_.threads_in_mpi == 0) rank_.in_mpi.stop(event_.end);
}

Call::~Call() {
  is_in_call = false;
  if (entered_ == 0) return;
  site_->count += 1;
  site_->time += event_.end - entered_;
  thread_.polling_since = event_.begin;
  thread_.polled_at = has_found_nothing_ ? event_.end : 0;
  if (!has_found_nothing_ && (!thread_.parts.empty() || event_.end - event_.begin >= kShortestLocalCall))
    rank_.events.add(event_, thread_.parts);
  if (thread_.open_call != nullptr)
    thread_.open_call->close(has_found_nothing_ ? event_.end + kPollingSeenFor : 0);
}

}  // namespace spikehelm::tap
