#pragma once

#include <vector>

#include "engine/network/network.h"
#include "engine/network/spike.h"

namespace spikehelm {

// The synapses of one tile's neurons on one other rank.
struct Reach {
  uint32_t rank = 0;
  // Projection and target tile. Their row lengths say which neurons have a synapse.
  std::vector<std::pair<uint32_t, uint32_t>> blocks;
  std::vector<bool> near;  // by neuron, or empty: those that a spatial projection can join to the rank

  bool takes_all() const { return blocks.empty() && near.empty(); }
};

std::vector<Reach> find_reaches(const Network& network, const Placement& placement, uint32_t tile);

// Which ranks need the spikes of one rank's neurons. Each rank works this out alone, by repeating the draws
// of its own neurons' row lengths, so building it takes no message.
class Routing {
 public:
  Routing() = default;
  Routing(const Network& network, const Placement& placement, uint32_t rank, uint32_t ranks);

  // With no routes for single spikes, for a back end that makes its own.
  static Routing between_ranks(const Network& network, const Placement& placement, uint32_t rank,
                               uint32_t ranks);

  uint32_t place_of(uint32_t receiver) const;  // in receivers()

  // Ascending. Rank a lists b as a receiver exactly when b lists a as a sender.
  const std::vector<uint32_t>& receivers() const { return receivers_; }
  const std::vector<uint32_t>& senders() const { return senders_; }

  // This rank and all that it is joined to, also through others, ascending.
  const std::vector<uint32_t>& group() const { return group_; }

  // Calls use(i) for each receivers()[i] that needs the spike.
  template <class Use>
  void for_each_receiver(Spike spike, Use use) const {
    for (uint32_t r = first_route_[spike.tile()]; r < first_route_[spike.tile() + 1]; ++r) {
      const Route& route = routes_[r];
      if (route.needed.empty() || route.needed[spike.index()]) use(route.receiver);
    }
  }

  // Whether a spike is this rank's. Not for a routing made by between_ranks().
  bool is_own(Spike spike) const { return own_tiles_[spike.tile()]; }

  uint64_t bytes() const;
  static uint64_t predict_bytes(const Network& network, const Placement& placement,
                                std::span<const uint32_t> own, uint32_t rank, uint32_t ranks);

 private:
  struct Route {
    uint32_t receiver = 0;
    std::vector<bool> needed;  // by neuron of the tile; empty if all are sent
  };

  void add_routes(const Network& network, const Placement& placement, uint32_t tile);

  std::vector<uint32_t> receivers_, senders_, group_;
  std::vector<uint32_t> first_route_;  // by tile
  std::vector<Route> routes_;
  std::vector<bool> own_tiles_;
};

}  // namespace spikehelm
