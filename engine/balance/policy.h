// When `balance auto` moves tiles.
#pragma once

#include <cstdint>
#include <vector>

namespace spikehelm {

// What one check found.
struct Sighting {
  std::vector<double> times;  // by rank
  double gain = 1;            // by which the proposed placement would shorten the longest time
  double lost_s = 0;          // the wall time that it would have saved since the last check
  double move_cost_s = 0;
};

struct Vigil {
  uint32_t suspect = 0;      // the slowest rank at the last check
  uint32_t sightings = 0;    // checks in a row that found one imbalance
  double lost_s = 0;         // over those
  uint32_t corrections = 0;  // the moves that may still follow up a large one, for a smaller gain
  double caution = 1;        // grows while moves do not pay
  bool moves = false;        // the verdict of the last check
};

// The least gain that is of interest now.
double needed_gain(const Vigil& vigil, double threshold);

// Nobody knows how long an imbalance will last. Moving once it has cost half of what the move would is
// never more than three times as dear as the best choice in hindsight, and passes over whatever is brief.
Vigil after_check(Vigil vigil, const Sighting& sighting, double threshold);

Vigil after_move(Vigil vigil, bool paid);

}  // namespace spikehelm
