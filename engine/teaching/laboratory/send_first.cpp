// A ring in which every rank sends before it receives. Its sends do not block, so the ranks can see whether
// blocking ones would ever return, and then go on.
#include "engine/teaching/laboratory/laboratory.h"

namespace spikehelm {
namespace {

// How many ranks' sends complete before any receive is posted.
uint32_t completed_sends(const Communicator& world, uint64_t bytes) {
  const auto next = static_cast<int>((world.rank() + 1) % world.size());
  const auto previous = static_cast<int>((world.rank() + world.size() - 1) % world.size());
  const std::vector<std::byte> leaving(bytes);
  std::vector<std::byte> arriving(bytes);
  MPI_Request send = MPI_REQUEST_NULL;
  MPI_Isend(leaving.data(), static_cast<int>(bytes), MPI_BYTE, next, kLaboratoryTag, world.handle(), &send);
  Communicator::poll(
      [&] {
        int found = 0;
        MPI_Iprobe(previous, kLaboratoryTag, world.handle(), &found, MPI_STATUS_IGNORE);
        return found != 0;
      },
      world.patience());
  // Every message has now been seen, and the barriers give any acknowledgement time to come back.
  world.barrier(world.patience());
  world.barrier(world.patience());
  const uint32_t completed = world.sum(Communicator::have_finished({&send, 1}) ? 1U : 0U);
  world.call(MPI_Irecv, arriving.data(), static_cast<int>(bytes), MPI_BYTE, previous, kLaboratoryTag);
  world.wait({&send, 1});
  return completed;
}

}  // namespace

void Laboratory::run_send_first(uint64_t bytes, Details& details) {
  if (world_.size() < 2) refuse("a ring needs two ranks");
  const uint32_t completed = completed_sends(world_, bytes);
  // One send that returns lets its rank receive, which frees the whole ring.
  uint64_t eager = 0, blocking = 1;
  for (; blocking <= kMostBlockBytes && completed_sends(world_, blocking) > 0; blocking *= 8)
    eager = blocking;
  while (blocking <= kMostBlockBytes && blocking - eager > 1) {
    const uint64_t middle = (eager + blocking) / 2;
    (completed_sends(world_, middle) > 0 ? eager : blocking) = middle;
  }
  details.set("ranks", uint64_t{world_.size()});
  details.set("bytes", bytes);
  details.set("completed", uint64_t{completed});
  details.set("deadlocks", completed == 0);
  details.set("eager_limit_bytes", eager);
}

}  // namespace spikehelm
