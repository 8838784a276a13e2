// The distributions of weights that viewers and the report are given.
#pragma once

#include "engine/comm/communicator.h"
#include "engine/network/backend.h"
#include "engine/simulation/summary.h"

namespace spikehelm {

// Fills in RunInfo::weights, for the largest of the projections whose weights differ and never change.
void describe_fixed_weights(const Network& network, RunInfo& run);

// A bounded sample of the synapses of each projection that learns. The model alone chooses them, so it is the
// same in every frame and on any placement.
class WeightSample {
 public:
  explicit WeightSample(const Network& network);

  // All ranks call it. It fills in rank 0's frame, and does nothing if no projection learns.
  void gather(const Backend& backend, const Placement& placement, const Communicator& world, Frame& frame);

  // As of the last gather(), on rank 0.
  const std::vector<LearnedWeights>& latest() const { return latest_; }

 private:
  struct Sampled {
    uint32_t projection = 0;
    uint64_t stride = 1;
    std::vector<uint32_t> tiles;
    bool is_whole = false;
    std::optional<Range> bounds;
  };

  std::vector<Sampled> projections_;
  std::vector<LearnedWeights> latest_;
};

}  // namespace spikehelm
