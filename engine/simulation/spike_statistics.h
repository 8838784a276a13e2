#pragma once

#include <optional>
#include <vector>

#include "engine/model/model.h"
#include "engine/network/spike.h"
#include "engine/simulation/small_sums.h"

namespace spikehelm {

// Spike counts are binned over 2 ms, in frames and for correlations alike.
Step steps_per_bin(const Model& model);

struct PopulationSummary {
  std::string name;
  uint64_t neurons = 0, spikes = 0;
  std::optional<double> rate_hz, cv_isi, correlation;
};

// Rate, irregularity and synchrony of one population, as docs/output.md defines them. Its memory does not
// grow with the length of the run.
class SpikeStatistics {
 public:
  // All that it holds, for a checkpoint.
  struct Saved {
    Step bin = 0;
    std::vector<uint64_t> firsts, lasts, spikes;  // by neuron, as is the next
    std::vector<double> interval_squares;
    std::vector<uint32_t> correlated, in_bin;  // by slot
    std::vector<uint64_t> products;

    static void fields(auto& self, auto&& visit) {
      visit("bin", self.bin);
      visit("firsts", self.firsts);
      visit("lasts", self.lasts);
      visit("spikes", self.spikes);
      visit("interval_squares", self.interval_squares);
      visit("correlated", self.correlated);
      visit("in_bin", self.in_bin);
      visit("products", self.products);
    }
  };

  SpikeStatistics(uint32_t neurons, Step bin_steps) : bin_steps_(bin_steps), neurons_(neurons) {}

  // Steps count from 1 at the start of the measured time, and never fall.
  void add(Step step, uint32_t neuron);

  PopulationSummary summarise(Step steps, double dt_ms) const;

  Saved save() const;
  // For one that has counted nothing yet. Returns false if `saved` cannot be of this population.
  bool restore(const Saved& saved);

 private:
  static constexpr size_t kCorrelated = 200;

  struct Neuron {
    Step first = 0, last = 0;
    double interval_squares = 0;
    uint64_t spikes : 56 = 0;
    uint64_t slot : 8 = 0;  // 1 + its place among the correlated, if it is one
  };

  // One of the lowest-numbered neurons that have fired. A neuron joins at its first spike or never, so no
  // spike of it is missed.
  struct Correlated {
    uint32_t neuron = 0;
    uint32_t in_bin = 0;
  };

  static size_t pair(size_t later, size_t earlier) { return later * (later + 1) / 2 + earlier; }

  void consider(uint32_t neuron);
  void close_bin();
  std::optional<double> mean_correlation(double bins) const;

  Step bin_steps_, bin_ = 0;
  std::vector<Neuron> neurons_;
  std::vector<Correlated> correlated_;
  SmallSums products_;  // of the bin counts of two slots, summed over bins
  uint32_t highest_correlated_ = 0;
  std::vector<uint32_t> active_;  // the slots that have fired in this bin
};

}  // namespace spikehelm
