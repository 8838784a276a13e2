#pragma once

#include <optional>
#include <vector>

#include "engine/base/aligned.h"
#include "engine/model/model.h"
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

  // No neuron above this one can matter any more.
  uint32_t highest_wanted() const { return members_.size() < kNeurons ? ~0U : highest_; }

  // Steps count from 1. Spikes must come in order of step and then of neuron, so that the members' places,
  // and with them the rounding of the mean, never depend on the ranks.
  void add(Step step, uint32_t neuron) {
    if (neuron > highest_wanted()) return;
    if (step > (bin_ + 1) * bin_steps_) open_bin((step - 1) / bin_steps_);
    if (neuron >= places_.size() || places_[neuron] == 0) admit(neuron);
    count(places_[neuron] - 1, 1);
  }

  // Asks for the sums in one sweep, which is far quicker than missing the cache for each.
  void prefetch() const {
    for (size_t i = 0; i < small_products_.size(); i += kCacheLine / sizeof(uint16_t))
      __builtin_prefetch(&small_products_[i]);
  }

  std::optional<double> mean(Step steps) const;

  void save(TileSnapshot& snapshot) const;
  // For one that has counted nothing yet. Returns false if the snapshot cannot be of so many neurons.
  bool restore(const TileSnapshot& snapshot, uint32_t neurons);

 private:
  struct Member {
    uint32_t neuron = 0, in_bin = 0;
    uint64_t spikes = 0;  // in the closed bins
  };

  static size_t pair(size_t later, size_t earlier) { return later * (later + 1) / 2 + earlier; }
  uint64_t product(size_t pair) const {
    return small_products_[pair] + (products_.empty() ? 0 : products_[pair]);
  }

  void count(uint32_t place, uint32_t spikes) {
    members_[place].in_bin += spikes;
    active_[place / 64] |= uint64_t{1} << place % 64;
  }
  void admit(uint32_t neuron);
  void open_bin(uint64_t bin);

  Step bin_steps_;
  uint64_t bin_ = 0;
  std::vector<Member> members_;
  std::vector<uint8_t> places_;  // by neuron: 1 + its place in members_, or 0
  uint32_t highest_ = 0;
  std::array<uint64_t, (kNeurons + 63) / 64> active_{};  // a bit for each member that has fired in this bin

  // The products of two members' counts, summed over the closed bins. They take two bytes each, which keeps
  // them in cache, and are added to the wide ones before they can overflow.
  std::vector<uint16_t> small_products_;
  std::vector<uint64_t> products_;
};

}  // namespace spikehelm
