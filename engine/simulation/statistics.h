#pragma once

#include <span>

#include "engine/base/aligned.h"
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

  // `earliest` is a step that no spike still to come precedes. A spike is only noted here, because a tile's
  // figures are cheap to update only in a batch, while they are in cache.
  void add(uint32_t tile, uint32_t index, Step step, Step earliest) {
    Batch& batch = batches_[tile];
    if (batch.spikes.empty()) batch.first_step = earliest;
    batch.spikes.push_back(static_cast<uint32_t>(step - batch.first_step) << kTileBits | index);
    __builtin_prefetch(reinterpret_cast<const char*>(&batch.spikes.back()) + kCacheLine);
  }

  // All ranks call it after they have added the spikes up to this step. It brings the few that a Correlation
  // wants to the rank that holds it, and counts the batches that are large enough.
  void update(const Communicator& world, const Placement& placement, Step step);
  void count_all();

  // All ranks call it. On rank 0 it gives the simulated populations' figures over so many steps.
  std::vector<PopulationSummary> summarise(const Communicator& world, const Placement& placement, Step steps);

  void save(TileSnapshot& snapshot);
  bool restore(const TileSnapshot& snapshot);  // false if it does not fit the model
  void forget(uint32_t tile);
  void clear();

 private:
  struct Neuron {
    Step first = 0, last = 0;
    double interval_squares = 0;
    uint64_t spikes = 0;
  };

  struct Batch {
    Step first_step = 0;
    std::vector<uint32_t> spikes;  // the steps since the first, and in the low bits the neuron's index
    size_t shared = 0;             // so many have been searched for those that a Correlation wants
  };

  bool holds_correlation(uint32_t tile) const { return network_.tiles()[tile].first == 0; }
  std::vector<std::vector<RecordedSpike>> find_wanted(const Placement& placement, uint32_t ranks);
  void count(uint32_t tile);

  const Network& network_;
  std::vector<Batch> batches_;                // by tile, as is the next
  std::vector<std::vector<Neuron>> neurons_;  // empty until the tile has fired on this rank
  std::vector<Correlation> correlations_;     // by population, as are the next
  std::vector<uint32_t> highest_wanted_;
  std::vector<std::vector<std::pair<Step, uint32_t>>>
      from_later_tiles_;  // spikes, for the first tile's next batch
};

}  // namespace spikehelm
