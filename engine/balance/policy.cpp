#include "engine/balance/policy.h"

#include <algorithm>
#include <numeric>

namespace spikehelm {
namespace {

// A large move changes the costs that it was planned on, so a few more may follow it for a smaller gain.
constexpr uint32_t kCorrections = 2;
constexpr double kShareOfThreshold = 0.3;

constexpr double kFewestChecks = 2, kMostCaution = 64;

// About what shorter rows and more traffic cost, if every area is shared among all ranks.
constexpr double kCostOfSpreading = 0.05;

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
  if (policy.since_move_s) *policy.since_move_s += found.wall_s;
  if (!worthwhile) return policy;

  ++policy.checks_in_a_row;
  policy.lost_s += found.lost_s;
  if (policy.checks_in_a_row < kFewestChecks * policy.caution ||
      policy.lost_s < found.move_cost_s * policy.caution)
    return policy;
  const bool is_large = found.gain > threshold;
  // A move that comes within a few times its own cost of the last one only mends that one.
  const double cost_s = policy.lost_s + found.move_cost_s, since_s = policy.since_move_s.value_or(0);
  const bool comes_often = is_large && since_s > 2 * cost_s && cost_s > kCostOfSpreading * since_s;
  return {.slowest_rank = policy.slowest_rank,
          .corrections = is_large ? kCorrections : policy.corrections - 1,
          .caution = policy.caution,
          .moves = true,
          .since_move_s = is_large ? 0 : policy.since_move_s,
          .spreads = policy.spreads || comes_often};
}

PolicyState after_move(PolicyState policy, bool paid) {
  policy.caution = paid ? 1 : std::min(2 * policy.caution, kMostCaution);
  return policy;
}

}  // namespace spikehelm
