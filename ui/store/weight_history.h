// The weights of the projections that learn, over a whole run and within a budget of memory.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"

namespace spikehelm::ui {

// The weights of one projection.
struct Weights {
  WeightSummary summary;
  std::array<float, kWeightBins> shares{};  // of the synapses in each bin; they add up to 1
};

// In order of projection. Those whose numbers make no sense, as in a damaged recording, are left out.
std::vector<Weights> weightsOf(std::span<const WeightSummary> summaries, std::span<const uint32_t> counts);

const Weights* findWeights(std::span<const Weights> all, uint32_t projection);  // null if it is not there

struct WeightSample {
  double time_ms = 0;
  std::vector<Weights> projections;
};

// It keeps the newest samples as they came, and some of the whole run. The gaps between those double whenever
// they outgrow their budget.
class WeightHistory {
 public:
  WeightHistory(double dt_ms, size_t newest_bytes, size_t whole_run_bytes)
      : dt_ms_(dt_ms), gap_ms_(dt_ms), whole_run_bytes_(whole_run_bytes), newest_(newest_bytes) {}

  void add(const Frame& frame);  // one without weights, or at the time of the last, is ignored
  void cutAt(double time_ms);    // forgets all after that time
  size_t bytes() const { return newest_.bytes() + spaced_bytes_; }

  // These are null if there is none, and are valid until the history next changes.
  const WeightSample* first() const;
  const WeightSample* at(double time_ms) const;  // the last up to that time

 private:
  using Shared = std::shared_ptr<const WeightSample>;

  bool isDue(double last_ms, double time_ms) const { return time_ms - last_ms > gap_ms_ - dt_ms_ / 2; }
  void thinOut();

  double dt_ms_, gap_ms_;
  size_t whole_run_bytes_, spaced_bytes_ = 0;
  BoundedLog<Shared> newest_;
  std::vector<Shared> spaced_;
};

}  // namespace spikehelm::ui
