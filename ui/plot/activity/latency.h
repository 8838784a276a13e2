// When a group of neurons responds to a stimulus.
#pragma once

#include "ui/plot/activity/statistics.h"

namespace spikehelm::ui::activity {

// The rate over the last kSmoothingMs must stay kDeviations from its baseline for kHoldMs, or else its mean
// over a longer stretch must be as far.
constexpr double kSmoothingMs = 10, kHoldMs = 10, kDeviations = 4;
constexpr double kBaselineMs = 300, kLeastBaselineMs = 50, kResponseMs = 200;
constexpr double kSettlingMs = 100;  // after any change of input, before the rate makes a baseline

struct Response {
  // From the onset to the end of the bin in which it began; empty if there is none.
  std::optional<size_t> bins;
  bool falls = false;
  bool unclear = false;                  // there is none, and yet the mean rate has doubled or halved
  double baseline_hz = 0, after_hz = 0;  // the latter is the mean since it began, or else since the onset
  // By bin: the smoothed rate's distance from the baseline, in deviations; NaN at the very start.
  Signal scores;
};

// `rates` are a group's spikes/s per neuron, and bin `onset` is the first with the stimulus. Those before it
// are the baseline, which must be longer than the smoothing.
Response findResponse(std::span<const double> rates, size_t onset, double bin_ms, double neurons);

}  // namespace spikehelm::ui::activity
