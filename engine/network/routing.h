#pragma once

#include <vector>

#include "engine/network/network.h"
#include "engine/network/spike.h"

namespace spikehelm {

// Which ranks need the spikes of one rank's neurons. Each rank works this out alone, by repeating the draws
// of its own neurons' row lengths, so building it takes no message.
class Routing {
 public:
  Routing() = default;
  Routing(const Network& network, const Placement& placement, uint32_t rank, uint32_t ranks);

  // Ascending. Rank a lists b as a receiver exactly when b lists a as a sender.
  const std::vector<uint32_t>& receivers() const { return receivers_; }
  const std::vector<uint32_t>& senders() const { return senders_; }

  // Calls use(i) for each receivers()[i] that needs the spike.
  template <class Use>
  void for_each_receiver(Spike spike, Use use) const {
    for (uint32_t r = first_route_[spike.tile()]; r < first_route_[spike.tile() + 1]; ++r) {
      const Route& route = routes_[r];
      if (route.needed.empty() || route.needed[spike.index()]) use(route.receiver);
    }
  }

  uint64_t bytes() const;

 private:
  struct Route {
    uint32_t receiver = 0;
    std::vector<bool> needed;  // by neuron of the tile; empty if all are sent
  };

  void add_routes(const Network& network, const Placement& placement, uint32_t tile);

  std::vector<uint32_t> receivers_, senders_;
  std::vector<uint32_t> first_route_;  // by tile
  std::vector<Route> routes_;
};

}  // namespace spikehelm
