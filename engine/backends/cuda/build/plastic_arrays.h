#pragma once

#include "engine/backends/cuda/device/array.h"
#include "engine/network/plastic_block.h"

namespace spikehelm::cuda {

// The synapses of one plastic projection into one tile, on the device. The host keeps none of them, and makes
// a PlasticBlock of them again whenever their state is read or replaced.
class PlasticArrays {
 public:
  PlasticArrays(const Queue& queue, PlasticBlock block);

  uint32_t projection() const { return emptied_.projection; }
  uint32_t tile() const { return emptied_.tile; }
  bool learns() const { return emptied_.rule.learns; }
  uint64_t rows() const { return last_steps_.size(); }
  Span<float> weights() const { return weights_.span(); }

  // Without the rule and the places, which depend on the edits and on the rank's other tiles.
  PlasticView view() const;

  // `spikes` are those of the tile's neurons, of which the state takes the ones that it needs.
  PlasticState state(const Queue& queue, std::span<const TargetSpike> spikes, Step now) const;
  std::vector<TargetSpike> needed_spikes(const Queue& queue, std::span<const TargetSpike> spikes,
                                         Step now) const;

  // Takes all of a state but its spikes. Throws InputError if it does not fit.
  void restore(const Queue& queue, PlasticState state);

  void add_bytes(Footprint& held) const;

 private:
  PlasticBlock download_rows(const Queue& queue, std::span<const TargetSpike> spikes) const;

  Array<PlasticRow> rows_;
  Array<uint32_t> first_rows_;
  Array<uint16_t> targets_;
  Array<float> weights_;
  Array<int64_t> last_steps_;
  Array<float> variables_;
  uint32_t neurons_, shortest_delay_ = kNone;
  PlasticBlock emptied_;
};

}  // namespace spikehelm::cuda
