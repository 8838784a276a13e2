#include "engine/teaching/laboratory/timing.h"

namespace spikehelm {

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[values.size() / 2];
}

double time_on_all(const Communicator& world, double origin_s, size_t repeats,
                   const std::function<void()>& run, const std::function<void()>& prepare) {
  struct Interval {
    double begin_s, end_s;
  };
  std::vector<Interval> own;
  for (size_t repeat = 0; repeat <= repeats; ++repeat) {
    if (prepare) prepare();
    world.barrier(world.patience());
    const double begin_s = wall_seconds();
    run();
    if (repeat > 0) own.push_back({begin_s - origin_s, wall_seconds() - origin_s});
    world.barrier(world.patience());  // or a rank that prepares would take the core of one that still runs
  }
  const std::vector<Interval> all = world.all_gather<Interval>(own);
  std::vector<double> seconds(repeats);
  for (size_t repeat = 0; repeat < repeats; ++repeat) {
    Interval whole = all[repeat];
    for (size_t i = repeat; i < all.size(); i += repeats)
      whole = {std::min(whole.begin_s, all[i].begin_s), std::max(whole.end_s, all[i].end_s)};
    seconds[repeat] = whole.end_s - whole.begin_s;
  }
  return median(seconds);
}

std::vector<double> doubling_up_to(uint32_t ranks) {
  std::vector<double> counts;
  for (uint32_t count = 2; count < ranks; count *= 2) counts.push_back(count);
  counts.push_back(ranks);
  return counts;
}

}  // namespace spikehelm
