#pragma once

#include "engine/backends/cuda/device/array.h"
#include "engine/network/network.h"

namespace spikehelm::cuda {

// Whose spikes the plastic synapses into some tiles need, as sources or as targets, and for how long.
struct PlasticReach {
  PlasticReach(const Network& network, std::span<const uint32_t> tiles);

  std::vector<uint32_t> first_neuron;  // by tile of the model; kNone if its spikes are not needed
  uint64_t neurons = 0;
  uint32_t longest_delay = 0;
};

// The memory behind kernels/recent_spikes.h. It grows to fit and stays grown.
class RecentSpikes {
 public:
  // `log` is the most spikes that the rank can emit in one graph.
  RecentSpikes(const Queue& queue, const Network& network, const PlasticReach& reach, uint64_t log);

  RecentSpikeViews view() const;
  void clear(const Queue& queue);

  // Makes room for a graph that starts at `now`. Returns whether view() has changed.
  bool make_room(const Queue& queue, Step now, uint64_t arrivals);
  void count_emitted(uint64_t spikes) { most_held_ += spikes; }

  uint64_t bytes() const;
  static uint64_t predict_bytes(const Network& network, const PlasticReach& reach, uint64_t log);

 private:
  uint32_t longest_delay_;
  uint64_t log_;
  uint64_t most_held_ = 0;  // the host counts every spike, and asks the device only when room seems short
  Array<RecentSpike> ring_;
  Array<uint64_t> admitted_, admitted_by_, newest_;
  Array<uint32_t> first_neuron_;
};

}  // namespace spikehelm::cuda
