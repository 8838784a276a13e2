// All that the tap knows of its rank.
#pragma once

#include <memory_resource>

#include "app/tap/biased_lock.h"
#include "app/tap/call_clock.h"
#include "app/tap/communicators.h"
#include "app/tap/events.h"
#include "app/tap/peers.h"
#include "app/tap/phases.h"
#include "app/tap/sites.h"

namespace spikehelm::tap {

// What the completion of a request will mean.
struct Request {
  Part part;
  std::shared_ptr<const Communicator> communicator;  // for a receive from any source
  bool is_persistent = false, is_active = true;
  uint64_t made_at = 0;  // by Rank::requests_made
};

struct Rank {
  Rank(uint32_t own, uint32_t all, CallClock::Reading earlier)
      : rank(own), ranks(all), clock(earlier), peers(all), events(all) {}

  Nanoseconds useful_until(Nanoseconds time) const { return time - begin - in_mpi.read(time); }

  uint32_t rank, ranks;
  CallClock clock;
  Nanoseconds begin = 0;
  std::atomic<Nanoseconds> end = 0;  // when MPI_Finalize was called

  BiasedLock lock;
  uint32_t threads_in_mpi = 0;
  Timer in_mpi;  // it runs while any thread is inside
  Sites sites;
  Communicators communicators;
  Peers peers;
  Phases phases;
  EventRing events;
  std::array<OpenCall, 64> open_calls;

  std::pmr::unsynchronized_pool_resource pool;
  std::pmr::unordered_map<MPI_Request, Request> requests{&pool};
  uint64_t requests_made = 0;
};

// Null before MPI_Init, after MPI_Finalize, and in a program that is not watched.
inline std::atomic<Rank*> watched_rank = nullptr;

}  // namespace spikehelm::tap
