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

  Correlation(uint32_t neurons, Step bin_steps) : neurons_(neurons), bin_steps_(bin_steps) {}

  // No neuron above this one can matter any more.
  uint32_t highest_wanted() const { return members_.size() < kNeurons ? ~0U : highest_; }

  // Steps count from 1. Spikes must come in order of step and then of neuron, so that the members' places,
  // and with them the rounding of the mean, never depend on the ranks.
  [[gnu::always_inline]] void add(Step step, uint32_t neuron) {
    if (neuron > highest_wanted()) return;
    if (neuron >= places_.size() || places_[neuron] == 0) admit(neuron);
    const uint64_t bin = (step - 1) / bin_steps_;
    count(places_[neuron] - 1, std::exchange(bin_, bin) == bin ? firing_ : 0);
  }

  // Asks for the sums in one sweep, which is far quicker than missing the cache for each.
  void prefetch() const {
    for (size_t i = 0; i < small_products_.size(); i += kCacheLine / sizeof(uint16_t))
      __builtin_prefetch(&small_products_[i]);
  }

  std::optional<double> mean(Step steps) const;

  void save(TileSnapshot& snapshot) const;
  // For one that has counted nothing yet. Returns false if the snapshot cannot be of this population.
  bool restore(const TileSnapshot& snapshot);

 private:
  struct Member {
    uint32_t neuron = 0;
    uint64_t spikes = 0;
  };
  struct InBin {
    uint32_t place = 0, spikes = 0;
  };

  // The place in a lower triangle. It is written so that it compiles without a branch.
  static uint32_t pair(uint32_t a, uint32_t b) { return std::max(a * (a + 1) / 2 + b, b * (b + 1) / 2 + a); }
  uint64_t product(uint32_t at) const {
    return small_products_[at] + (products_.empty() ? 0 : products_[at]);
  }
  void admit(uint32_t neuron);
  void add_large(uint32_t at, uint64_t amount);

  void add_product(uint32_t at, uint64_t amount) {
    if (small_products_[at] + amount > UINT16_MAX) return add_large(at, amount);
    small_products_[at] += amount;
  }

  // One more spike adds each count of the bin to its product with this member. `firing` members have one.
  void count(uint32_t place, uint32_t firing) {
    uint32_t own = firing;
    in_bin_[own] = {place, 0};
    for (uint32_t i = 0; i < firing; ++i) {
      add_product(pair(place, in_bin_[i].place), in_bin_[i].spikes);
      own = in_bin_[i].place == place ? i : own;
    }
    add_product(pair(place, place), ++in_bin_[own].spikes);
    firing_ = firing + (own == firing ? 1 : 0);
    ++members_[place].spikes;
  }

  uint32_t neurons_;  // of the population
  Step bin_steps_;
  uint64_t bin_ = 0;
  std::vector<Member> members_;
  std::vector<uint8_t> places_;  // by neuron: 1 + its place in members_, or 0
  uint32_t highest_ = 0;
  std::vector<InBin> in_bin_;  // the first firing_ have fired in this bin
  uint32_t firing_ = 0;

  // The products of two members' counts, summed over the bins. Each takes two bytes, which keeps them in
  // cache, and moves to the second list before it overflows.
  std::vector<uint16_t> small_products_;
  std::vector<uint64_t> products_;
};

}  // namespace spikehelm
