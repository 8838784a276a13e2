#include "engine/balance/workload.h"

#include <algorithm>
#include <numeric>

#include "engine/base/knapsack.h"

namespace spikehelm {

std::vector<double> rank_times(const Workload& work, const Placement& placement) {
  std::vector<double> times = loads(work.costs, placement, work.ranks());
  for (uint32_t rank = 0; rank < work.ranks(); ++rank) times[rank] *= work.slowness[rank];
  return times;
}

double ideal_time(const Workload& work) {
  double speed = 0;
  for (const double slowness : work.slowness) speed += 1 / slowness;
  return std::accumulate(work.costs.begin(), work.costs.end(), 0.0) / speed;
}

Assessment assess(const Workload& work, const Placement& next) {
  const std::vector<double> before = rank_times(work, work.present), after = rank_times(work, next);
  Assessment result{efficiency(before), efficiency(after), std::ranges::max(before), std::ranges::max(after)};
  result.times_before = before;
  result.times_after = after;
  if (result.longest_before > 0) result.ceiling = result.longest_before / ideal_time(work);
  for (size_t tile = 0; tile < next.size(); ++tile) {
    if (next[tile] == work.present[tile]) continue;
    ++result.tiles;
    result.bytes += work.bytes[tile];
  }
  return result;
}

std::vector<double> arriving_bytes(const Workload& work, const Placement& next) {
  std::vector<double> bytes(work.ranks());
  for (size_t tile = 0; tile < next.size(); ++tile) {
    if (next[tile] != work.present[tile]) bytes[next[tile]] += work.bytes[tile];
  }
  return bytes;
}

Placement fit_into_room(const Workload& work, const Placement& wanted, std::vector<double> room) {
  std::vector<uint32_t> moves;
  for (uint32_t tile = 0; tile < wanted.size(); ++tile) {
    if (wanted[tile] != work.present[tile]) moves.push_back(tile);
  }
  std::ranges::stable_sort(moves, std::greater(),
                           [&](uint32_t tile) { return work.costs[tile] / (work.bytes[tile] + 1); });
  Placement placement = work.present;
  std::vector<double> times = rank_times(work, placement);
  for (const uint32_t tile : moves) {
    const uint32_t from = placement[tile], to = wanted[tile];
    const double there = times[to] + work.costs[tile] * work.slowness[to];
    if (work.bytes[tile] > room[to] || there >= times[from]) continue;
    room[to] -= work.bytes[tile];
    times[from] -= work.costs[tile] * work.slowness[from];
    times[to] = there;
    placement[tile] = to;
  }
  return placement;
}

}  // namespace spikehelm
