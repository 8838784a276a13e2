#pragma once

#include <optional>
#include <vector>

#include "engine/model/model.h"
#include "engine/simulation/small_sums.h"
#include "engine/simulation/snapshot.h"

namespace spikehelm {

// Spike counts are binned over 2 ms, in frames and for correlations alike.
Step steps_per_bin(const Model& model);

// The mean correlation of binned spike counts among a population's 200 lowest-numbered neurons that have
// fired. A neuron joins those at its first spike or never, so none of its spikes is missed. The memory does
// not grow with the length of the run.
class Correlation {
 public:
  static constexpr uint32_t kNeurons = 200;

  explicit Correlation(Step bin_steps) : bin_steps_(bin_steps) {}

  // No neuron above this one can matter any more. It is as of the last settle().
  uint32_t highest_wanted() const { return members_.size() < kNeurons ? ~0U : highest_; }

  // Steps count from 1. Spikes may come in any order, but none from before the last settle().
  void add(Step step, uint32_t neuron) {
    if (neuron <= highest_wanted()) waiting_.emplace_back(step, neuron);
  }
  size_t waiting() const { return waiting_.size(); }
  void settle();

  std::optional<double> mean(Step steps);

  void save(TileSnapshot& snapshot);
  // For one that has counted nothing yet. Returns false if the snapshot cannot be of so many neurons.
  bool restore(const TileSnapshot& snapshot, uint32_t neurons);

 private:
  struct Member {
    uint32_t neuron = 0, in_bin = 0;
    uint64_t spikes = 0;
  };

  static size_t pair(size_t a, size_t b) {
    return std::max(a, b) * (std::max(a, b) + 1) / 2 + std::min(a, b);
  }

  void admit(uint32_t neuron);
  void close_bin();

  Step bin_steps_;
  std::vector<std::pair<Step, uint32_t>> waiting_;
  uint64_t bin_ = 0;
  std::vector<Member> members_;
  std::vector<uint8_t> places_;  // by neuron: 1 + its place in members_, or 0
  uint32_t highest_ = 0;
  std::vector<uint32_t> active_;  // the places of the members that have fired in this bin
  SmallSums products_;            // of the counts of two members, summed over the closed bins
};

}  // namespace spikehelm
