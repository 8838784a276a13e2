#pragma once

#include <map>
#include <span>
#include <stop_token>

#include "engine/model/synapse_list.h"
#include "engine/network/network.h"

namespace spikehelm {

// The listed synapses into the tiles that a rank is about to build.
class ListedSynapses {
 public:
  // Reads each file that has synapses into `tiles` once. Throws InputError if one has changed or gone. If
  // asked to stop, it returns early and holds none.
  ListedSynapses(const Network& network, std::span<const uint32_t> tiles, const std::stop_token& stop);

  // The memory that it is expected to take.
  static uint64_t predict_bytes(const Network& network, std::span<const uint32_t> tiles);

  // Hands over those of one projection into one of the tiles, once. Threads may take different ones at the
  // same time. Their ends are places. Those of a spatial projection are drawn now, which can throw
  // InputError. Empty for any other that has no list.
  std::vector<ListedSynapse> take(uint32_t projection, uint32_t tile);

 private:
  const Network& network_;
  std::stop_token stop_;
  std::map<uint32_t, std::map<uint32_t, std::vector<ListedSynapse>>> read_;  // by projection and tile
};

}  // namespace spikehelm
