// What make_exchange() chooses from, and what those share.
#pragma once

#include "engine/protocol/collective/spec.h"
#include "engine/comm/exchange.h"

namespace spikehelm {

std::unique_ptr<Exchange> make_direct_exchange(const Communicator& world, TrafficCounter& traffic);
std::unique_ptr<Exchange> make_library_allgather(const Communicator& world, TrafficCounter& traffic);
std::unique_ptr<Exchange> make_library_alltoall(const Communicator& world, TrafficCounter& traffic);
std::unique_ptr<Exchange> make_relayed_exchange(Algorithm algorithm, const Communicator& world,
                                                TrafficCounter& traffic);

// If a message of spikes has come, receives it where `room_for(count)` says.
template <class Room>
Completion try_receive(const Communicator& world, uint32_t sender, Room room_for) {
  MPI_Message message = MPI_MESSAGE_NULL;
  MPI_Status status;
  int arrived = 0, bytes = 0;
  MPI_Improbe(static_cast<int>(sender), kSpikeTag, world.handle(), &arrived, &message, &status);
  if (arrived == 0) return std::nullopt;
  MPI_Get_count(&status, MPI_BYTE, &bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Imrecv(room_for(bytes / sizeof(Spike)), bytes, MPI_BYTE, &message, &request);
  world.wait({&request, 1});
  return bytes;
}

}  // namespace spikehelm
