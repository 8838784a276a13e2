#pragma once

#include <span>

#include "engine/comm/communicator.h"
#include "engine/network/network.h"
#include "engine/simulation/correlation.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// Rate, irregularity and synchrony, as docs/output.md defines them. A neuron's figures live with its tile,
// and a population's Correlation with its first tile. Steps count from 1 at the end of the warm-up.
class Statistics {
 public:
  explicit Statistics(const Network& network);

  // Each neuron's spikes must come in order of time.
  void add(uint32_t tile, uint32_t index, Step step) {
    std::vector<Neuron>& neurons = neurons_[tile];
    const Tile& span = network_.tiles()[tile];
    if (neurons.empty()) neurons.resize(span.size);
    Neuron& neuron = neurons[index];
    if (neuron.spikes++ == 0) neuron.first = neuron.last = step;
    const auto interval = static_cast<double>(step - std::exchange(neuron.last, step));
    neuron.interval_squares += interval * interval;
    if (span.first + index <= highest_wanted_[span.population])
      correlated_.push_back({step, span.population, span.first + index});
  }

  // All ranks call it after they have added the spikes up to the same step. It brings the few that a
  // Correlation wants to the rank that holds it.
  void share(const Communicator& world, const Placement& placement);

  // All ranks call it. On rank 0 it gives the simulated populations' figures over so many steps.
  std::vector<PopulationSummary> summarise(const Communicator& world, const Placement& placement, Step steps);

  void save(TileSnapshot& snapshot);
  bool restore(const TileSnapshot& snapshot);  // false if it does not fit the model
  void forget(uint32_t tile);

 private:
  struct Neuron {
    Step first = 0, last = 0;
    double interval_squares = 0;
    uint64_t spikes = 0;
  };

  bool holds_correlation(uint32_t tile) const { return network_.tiles()[tile].first == 0; }

  const Network& network_;
  std::vector<std::vector<Neuron>> neurons_;  // by tile; empty until the tile has fired on this rank
  std::vector<Correlation> correlations_;     // by population, as is the next
  std::vector<uint32_t> highest_wanted_;
  std::vector<RecordedSpike> correlated_;  // since the last share()
};

}  // namespace spikehelm
