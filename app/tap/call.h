// One call of the program into MPI, from before the library gets it until after it has returned.
#pragma once

#include <mutex>

#include "app/tap/rank.h"

namespace spikehelm::tap {

// What a thread keeps from call to call.
struct ThreadState {
  explicit ThreadState(Rank& rank);
  ThreadState(const ThreadState&) = delete;
  ThreadState& operator=(const ThreadState&) = delete;
  ~ThreadState();

  OpenCall* open_call = nullptr;  // null if there are too many threads
  Nanoseconds polling_since = 0, polled_at = 0;
  std::vector<Part> parts;
  std::vector<MPI_Request> handles;
  std::vector<MPI_Status> statuses;
};

// The library calls its own functions too, and those calls are not the program's.
inline thread_local bool is_in_call = false;

ThreadState& state_of_thread(Rank& rank);

// It holds the rank's lock, except during run().
class Call {
 public:
  Call(Rank& rank, Function function, Caller caller)
      : rank_(rank),
        thread_(state_of_thread(rank)),
        lock_(rank.lock),
        site_(rank.sites.find(function, caller)) {
    is_in_call = true;
    thread_.parts.clear();
  }
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  bool is_of_program() const { return site_ != nullptr; }
  void unlock() { lock_.unlock(); }
  Rank& rank() const { return rank_; }
  ThreadState& thread() const { return thread_; }

  void set_broken_down() { site_->is_broken_down = true; }
  void set_needs_one() { event_.needs_one = true; }
  void set_polls() { event_.polls = true; }
  void found_nothing() { has_found_nothing_ = true; }  // for a call that polls

  // Before run() it says what the call will wait for, and afterwards what it has done.
  void add(const Part& part) {
    if (part.peer != kNoPeer || part.role >= Role::collective) thread_.parts.push_back(part);
  }
  void add_bytes(uint64_t bytes) { site_->bytes += bytes; }

  template <class Library, class... Arguments>
  auto run(Library library, Arguments... arguments) {
    // An error handler may throw.
    struct Inside {
      Call& call;
      ~Inside() { call.leave(); }
    };
    enter();
    const Inside inside{*this};
    return library(arguments...);
  }

 private:
  void enter();
  void leave();

  Rank& rank_;
  ThreadState& thread_;
  std::unique_lock<BiasedLock> lock_;
  Site* site_;
  Event event_;
  Nanoseconds entered_ = 0;
  bool has_found_nothing_ = false;
};

}  // namespace spikehelm::tap
