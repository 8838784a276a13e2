// When `balance auto` moves tiles.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace spikehelm {

// What one check found.
struct LoadCheck {
  std::vector<double> times;  // by rank
  double gain = 1;            // by which the proposed placement would shorten the longest time
  double lost_s = 0;          // the wall time that it would have saved since the last check
  double move_cost_s = 0;
  double wall_s = 0;  // since the last check
};

// What the policy remembers from one check to the next.
struct PolicyState {
  uint32_t slowest_rank = 0;           // the slowest rank at the last check
  uint32_t checks_in_a_row = 0;        // that found the same imbalance
  double lost_s = 0;                   // summed over those checks
  uint32_t corrections = 0;            // the moves that may still follow up a large one, for a smaller gain
  double caution = 1;                  // lengthens the wait, and doubles after a move that did not help
  bool moves = false;                  // whether the last check decided to move
  std::optional<double> since_move_s;  // the wall time since the last large move
  bool spreads = false;                // the load moves too often to be followed
};

// The least gain that is of interest now.
double needed_gain(const PolicyState& policy, double threshold);

// How long an imbalance will last is unknown, so tiles move once it has cost as much as the move would.
// That ignores brief imbalances, and costs at most twice as much as the best choice in hindsight.
PolicyState after_check(PolicyState policy, const LoadCheck& found, double threshold);

PolicyState after_move(PolicyState policy, bool paid);

}  // namespace spikehelm
