// A run's projections: what they are called, and what is known of their weights at any time.
#pragma once

#include <QString>

#include "ui/store/history.h"

namespace spikehelm::ui::weights {

struct Projection {
  uint32_t index = 0;  // in RunInfo::projections
  QString name;        // as in "E → I"
  QString synapse, unit;
  uint64_t synapses = 0;
  uint32_t target_area = 0;
  std::optional<Weights> fixed;  // empty if it learns
  bool is_short_term = false;    // its synapses have a state, but keep their weights
  bool has_only_mean = false;    // the engine sent no histogram, so `fixed` may hide a spread
};

// Those that learn come first, and then those with a histogram.
std::vector<Projection> projectionsOf(const RunInfo& run);

struct TimedWeights {
  double time_ms = 0;
  const Weights* weights = nullptr;  // null if none are known; valid until the history next changes
};

TimedWeights firstWeights(const History& history, const Projection& projection);
TimedWeights weightsAt(const History& history, const Projection& projection,
                       double time_ms);  // or last before

// What the numbers stand for, as in "A sample of 4,096 of 80,000 synapses".
QString describeSource(const Projection& projection, const WeightSummary& summary);

// The factor of `scale` that is in force.
double scaleFactor(const RunInfo& run, const Projection& projection, std::span<const EditInForce> edits);

}  // namespace spikehelm::ui::weights
