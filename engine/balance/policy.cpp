#include "engine/balance/policy.h"

#include <algorithm>
#include <numeric>

namespace spikehelm {
namespace {

// A large move changes the costs that it was planned on, so a few more may follow it for a smaller gain.
constexpr uint32_t kCorrections = 2;
constexpr double kShareOfThreshold = 0.3;

constexpr double kFewestChecks = 2, kMostCaution = 64, kShareOfMoveCost = 0.5;

}  // namespace

double needed_gain(const PolicyState& policy, double threshold) {
  return policy.corrections > 0 ? 1 + kShareOfThreshold * (threshold - 1) : threshold;
}

PolicyState after_check(PolicyState policy, const LoadCheck& found, double threshold) {
  const std::vector<double>& times = found.times;
  const double mean = std::accumulate(times.begin(), times.end(), 0.0) / static_cast<double>(times.size());
  const bool worthwhile = found.gain > needed_gain(policy, threshold);
  if (!worthwhile || times[policy.slowest_rank] <= mean) {
    policy.checks_in_a_row = 0;
    policy.lost_s = 0;
  }
  policy.slowest_rank = static_cast<uint32_t>(std::ranges::max_element(times) - times.begin());
  policy.moves = false;
  if (!worthwhile) return policy;

  ++policy.checks_in_a_row;
  policy.lost_s += found.lost_s;
  if (policy.checks_in_a_row < kFewestChecks * policy.caution ||
      policy.lost_s < kShareOfMoveCost * found.move_cost_s * policy.caution)
    return policy;
  const uint32_t corrections = found.gain > threshold ? kCorrections : policy.corrections - 1;
  return {.slowest_rank = policy.slowest_rank,
          .corrections = corrections,
          .caution = policy.caution,
          .moves = true};
}

PolicyState after_move(PolicyState policy, bool paid) {
  policy.caution = paid ? 1 : std::min(2 * policy.caution, kMostCaution);
  return policy;
}

}  // namespace spikehelm
