#pragma once

#include "engine/backends/cuda/build/plastic_arrays.h"
#include "engine/backends/cuda/run/device_tiles.h"
#include "engine/backends/cuda/run/recent_spikes.h"
#include "engine/backends/cuda/run/target_history.h"

namespace spikehelm::cuda {

bool has_plastic_input(const Network& network, std::span<const uint32_t> tiles);

// The plastic synapses into a rank's tiles, and the spikes that they need. None of it depends on the memory
// level. A rank with no such synapse has none of this.
class PlasticSynapses {
 public:
  // Shares the synapses of the tiles that `earlier` has too, and draws the others. `earlier` may be running.
  PlasticSynapses(const BuildContext& context, const DeviceTiles& device_tiles,
                  const PlasticSynapses* earlier, std::atomic<uint64_t>& drawn);

  // Takes the history of the tiles that stay, once `earlier` has stopped.
  void take_over(const Queue& queue, PlasticSynapses& earlier);

  // Drops all spikes that are on their way, and takes the network's present edits.
  void reload(const Queue& queue);

  // As in Backend.
  PlasticStates states_of(const Queue& queue, uint32_t tile, Step now);
  void restore(const Queue& queue, uint32_t tile, PlasticStates states);
  void read_weights(const Queue& queue, uint32_t projection, uint32_t tile, uint64_t stride,
                    std::vector<float>& weights);

  // Before each graph. Returns whether memory has moved, so that the kernels below have changed.
  bool make_room(const Queue& queue, Step now, uint64_t arrivals);
  // After each graph.
  void count_emitted(uint64_t spikes);

  AdmitPlastic admission(uint32_t window_index, Span<Spike> inbox = {}) const;
  DeliverPlastic delivery(uint32_t window_index) const;
  SettlePlastic settlement(uint32_t window_index) const { return {window(window_index)}; }

  // Adds the events since the last call and any fault, and shares out the time that the kernels took.
  void add_work(const Queue& queue, double seconds, Work& work);

  uint64_t synapses() const;
  void add_bytes(Footprint& held) const;

 private:
  using Blocks = std::vector<std::shared_ptr<PlasticArrays>>;

  void draw(const BuildContext& context, std::atomic<uint64_t>& drawn);
  void upload_views(const Queue& queue) const;
  PlasticWindow window(uint32_t window_index) const;

  const Network& network_;
  const DeviceTiles& device_tiles_;
  std::map<uint32_t, Blocks> by_tile_;  // as the population's plastic_incoming
  Blocks by_source_;
  uint32_t most_blocks_ = 1, team_ = 1;
  std::optional<uint32_t> runaway_;  // a projection
  RecentSpikes recent_;
  TargetHistory history_;
  Array<PlasticView> views_;
  Array<uint32_t> first_block_;
  Array<PlasticCounts> counts_;
  Array<float> sample_;
};

}  // namespace spikehelm::cuda
