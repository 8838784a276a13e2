// What a strategy is given, and how any placement of it is judged.
#pragma once

#include <span>

#include "engine/network/tiling.h"

namespace spikehelm {

struct Workload {
  Placement present;
  std::vector<double> costs;     // by tile, on a rank of the usual speed
  std::vector<double> slowness;  // by rank: how many times as long the same work takes there
  std::vector<double> bytes;     // by tile: what its owner holds for it
  std::vector<double> spikes;    // by population, in any one stretch of time
  bool spreads_areas = false;    // any area may be the next to get busy

  uint32_t ranks() const { return static_cast<uint32_t>(slowness.size()); }
};

// Each rank's time, in the unit of the costs.
std::vector<double> rank_times(const Workload& work, const Placement& placement);

// The time of every rank if work could be divided freely.
double ideal_time(const Workload& work);

struct Assessment {
  double efficiency_before = 1, efficiency_after = 1;
  double longest_before = 0, longest_after = 0;  // of the ranks' times
  double ceiling = 1;                            // on the speed-up that any placement could give
  uint64_t tiles = 0;                            // that change their owner
  double bytes = 0;
  std::vector<double> times_before, times_after;  // by rank

  double gain() const { return longest_after > 0 ? longest_before / longest_after : 1; }
};

Assessment assess(const Workload& work, const Placement& next);

// The bytes that each rank would take on. What leaves is freed only after the move, so it does not count.
std::vector<double> arriving_bytes(const Workload& work, const Placement& next);

// As much of the way to `wanted` as fits in each rank's `room`. It never lengthens the longest time.
Placement fit_into_room(const Workload& work, const Placement& wanted, std::vector<double> room);

}  // namespace spikehelm
