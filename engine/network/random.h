// Keyed random draws. No key holds a rank, a thread or an order of calls, so anyone can repeat any draw.
#pragma once

#include <vector>

#include "engine/base/hash.h"
#include "engine/kernel/random_stream.h"

namespace spikehelm {

// These values are part of every run's result: add new ones last.
enum class Purpose {
  parameter,
  drive,
  stimulus,
  target_split,
  source_split,
  row_length,
  row,
  distinct,
  column,
  noise_current,
  position,
  spatial_synapse
};

template <class... Ids>
constexpr uint64_t key_for(uint64_t seed, Purpose purpose, Ids... ids) {
  return hash_words(seed, purpose, ids...);
}

using kernel::RandomStream;

// A distribution of counts, tabulated outwards from its mode by the ratio of neighbouring probabilities. That
// takes basic arithmetic only, so every machine draws the same counts.
class CountDistribution {
 public:
  static CountDistribution poisson(double mean);
  static CountDistribution binomial(uint64_t trials, double probability);
  // The marked items among `draws` taken without replacement.
  static CountDistribution hypergeometric(uint64_t draws, uint64_t marked, uint64_t unmarked);

  uint64_t quantile(double p) const;

  // at_most(i) is the probability of least() + i or less.
  uint64_t least() const { return least_; }
  size_t size() const { return cumulative_.size(); }
  double at_most(size_t i) const { return cumulative_[i] / cumulative_.back(); }

 private:
  template <class Ratio>
  CountDistribution(uint64_t low, double mode, uint64_t high, Ratio ratio);

  uint64_t least_ = 0;
  std::vector<double> cumulative_;
};

}  // namespace spikehelm
