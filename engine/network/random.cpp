#include "engine/network/random.h"

#include <algorithm>
#include <limits>
#include <numeric>

namespace spikehelm {

// ratio(k) is P(k + 1) / P(k).
template <class Ratio>
CountDistribution::CountDistribution(uint64_t low, double mode, uint64_t high, Ratio ratio) {
  constexpr double kNegligible = 1e-17;
  const uint64_t start = std::clamp(static_cast<uint64_t>(mode), low, high);
  double weight = 1;
  cumulative_.push_back(weight);
  for (least_ = start; least_ > low && weight > kNegligible; --least_) {
    cumulative_.push_back(weight *= 1 / ratio(static_cast<double>(least_ - 1)));
  }
  std::reverse(cumulative_.begin(), cumulative_.end());
  weight = 1;
  for (uint64_t k = start; k < high && weight > kNegligible; ++k) {
    cumulative_.push_back(weight *= ratio(static_cast<double>(k)));
  }
  std::partial_sum(cumulative_.begin(), cumulative_.end(), cumulative_.begin());
}

CountDistribution CountDistribution::poisson(double mean) {
  return {0, mean, std::numeric_limits<uint64_t>::max(), [=](double k) { return mean / (k + 1); }};
}

CountDistribution CountDistribution::binomial(uint64_t trials, double probability) {
  const auto n = static_cast<double>(trials);
  const bool certain = probability >= 1;
  const double odds = certain ? 0 : probability / (1 - probability);
  return {certain ? trials : 0, (n + 1) * probability, trials,
          [=](double k) { return odds * (n - k) / (k + 1); }};
}

CountDistribution CountDistribution::hypergeometric(uint64_t draws, uint64_t marked, uint64_t unmarked) {
  const auto n = static_cast<double>(draws), m = static_cast<double>(marked),
             u = static_cast<double>(unmarked);
  return {draws > unmarked ? draws - unmarked : 0, (n + 1) * (m + 1) / (m + u + 2), std::min(draws, marked),
          [=](double k) { return (m - k) * (n - k) / ((k + 1) * (u - n + k + 1)); }};
}

uint64_t CountDistribution::quantile(double p) const {
  const auto above = std::upper_bound(cumulative_.begin(), cumulative_.end() - 1, p * cumulative_.back());
  return least_ + (above - cumulative_.begin());
}

}  // namespace spikehelm
