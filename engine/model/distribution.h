#pragma once

#include <cstdint>
#include <vector>

#include "engine/kernel/time_steps.h"
#include "engine/model/model.h"

namespace spikehelm {

// The value below which a share `p` (strictly between 0 and 1) of the draws falls. Uses basic arithmetic
// alone, so that every machine gets the same bits.
double quantile(const Distribution& distribution, double p);

// The same for many values of one distribution: the shares cut off by min and max are worked out once.
class Quantiles {
 public:
  explicit Quantiles(const Distribution& distribution);

  double operator()(double p) const;

  // The mean of the values between the quantiles `from` and `to`, which may be 0 and 1.
  double mean_between(double from, double to) const;

  // The share of the unlimited distribution that lies between min and max.
  double kept_share() const { return kept_; }

 private:
  double standard_score(double p) const;
  double value_at(double score) const;

  Distribution distribution_;
  double below_ = 0, above_ = 0, kept_ = 1;
};

// A drawn delay is one of this many equally likely values, as is a weight unless its projection is wide.
constexpr uint32_t kWeightQuantiles = 256, kDelayQuantiles = 4096;

// The mean of each of kWeightQuantiles equally likely slices, which keeps the distribution's mean.
std::vector<double> weight_quantiles(const Distribution& distribution);

// The share of the distribution's variance that those means have.
double variance_kept_by_slices(const Distribution& distribution);

// The quantiles at (i + 0.5) / kDelayQuantiles, in ms.
std::vector<double> delay_quantiles(const Distribution& distribution);

// The smallest and largest value that the engine can draw.
Range delay_range(const SynapseValue& delay_ms);
Range weight_range(const SynapseValue& weight);
Range value_range(const NeuronValue& value);

// With the projection's weight_scale, and not for a list. The whole range includes the tails that slices cut.
Range weight_range(const Projection& projection);
Range whole_weight_range(const Projection& projection);

// The quantile that a 32-bit random word stands for.
inline double uniform_from_word(uint32_t word) { return (word + 0.5) / 4294967296.0; }

}  // namespace spikehelm
