// When a group of neurons responds to a stimulus.
#pragma once

#include "ui/activity/statistics.h"

namespace spikehelm::ui::activity {

// The rate over the last kSmoothingMs must stay kDeviations from its baseline for kHoldMs.
constexpr double kSmoothingMs = 10, kHoldMs = 10, kDeviations = 4;
constexpr double kBaselineMs = 300, kLeastBaselineMs = 50, kResponseMs = 200;

struct Response {
  std::optional<size_t>
      bins;  // from the onset to the end of the bin in which it began; empty if there is none
  bool falls = false;
  double baseline_hz = 0;
  Signal
      scores;  // by bin: the smoothed rate's distance from the baseline, in deviations; NaN at the very start
};

// `rates` are a group's spikes/s per neuron, and bin `onset` is the first with the stimulus. Those before it
// are the baseline, which must be longer than the smoothing.
Response findResponse(std::span<const double> rates, size_t onset, double bin_ms, double neurons);

}  // namespace spikehelm::ui::activity
