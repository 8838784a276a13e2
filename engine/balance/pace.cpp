#include "engine/balance/pace.h"

#include <numeric>

namespace spikehelm {
namespace {

constexpr double kEqualWork = 0.15;  // the most by which a rank's work may differ, over the busiest rank's

}  // namespace

void Pace::add(const RunInfo& run, const Frame& frame, double kept) {
  load.fade(kept);
  load.add(run, frame);
  events.resize(frame.tiles.size());
  for (size_t tile = 0; tile < events.size(); ++tile)
    events[tile] = kept * events[tile] + frame.tiles[tile].events;
}

Speedup measure_speedup(const Pace& before, const Pace& after, const Placement& placement,
                        std::span<const double> updates, CountWeights weights) {
  const auto work_by_rank = [&](const Pace& pace) {
    std::vector<double> work(after.load.ranks.size());
    for (size_t tile = 0; tile < pace.events.size(); ++tile) {
      work[placement[tile]] +=
          weights.update_s * updates[tile] + weights.event_s * pace.events[tile] / pace.load.span_ms;
    }
    return work;
  };
  const std::vector<double> earlier = work_by_rank(before), later = work_by_rank(after);
  const double busiest = std::ranges::max(earlier);
  if (!(busiest > 0)) return {.obstacle = "no step was timed before the move under the same settings"};
  double change = 0;
  for (size_t rank = 0; rank < earlier.size(); ++rank)
    change = std::max(change, std::abs(later[rank] - earlier[rank]) / busiest);
  if (change > kEqualWork) {
    return {.obstacle = fmt::format("the activity changed the work by {:.0f}%, so the times do not compare",
                                    100 * change)};
  }
  const double growth =
      std::accumulate(later.begin(), later.end(), 0.0) / std::accumulate(earlier.begin(), earlier.end(), 0.0);
  return {growth * before.load.wall_s_per_ms() / after.load.wall_s_per_ms()};
}

}  // namespace spikehelm
