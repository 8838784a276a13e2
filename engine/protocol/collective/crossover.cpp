#include "engine/protocol/collective/crossover.h"

namespace spikehelm {
namespace {

// Where `winner` last passed `loser`, up to the place `index`.
double passing_point(const Sweep& sweep, const Timings& loser, const Timings& winner, size_t index,
                     Varied varied) {
  const auto lead = [&](size_t i) { return loser.seconds[i] - winner.seconds[i]; };
  while (index > 0 && lead(index - 1) > 0) --index;
  if (index == 0 || varied == Varied::ranks) return sweep.at[index];
  const double share = -lead(index - 1) / (lead(index) - lead(index - 1));
  return sweep.at[index - 1] + share * (sweep.at[index] - sweep.at[index - 1]);
}

}  // namespace

std::vector<Crossover> find_crossovers(const Sweep& sweep, Varied varied, double margin) {
  std::vector<Crossover> found;
  // Among equals, the one that stays in front for longest leads.
  const auto quickest_from = [&](size_t index) {
    return &*std::ranges::min_element(sweep.timings, [&](const Timings& a, const Timings& b) {
      for (size_t i = index; i < sweep.at.size(); ++i) {
        if (std::abs(a.seconds[i] - b.seconds[i]) > 1e-9 * a.seconds[i]) return a.seconds[i] < b.seconds[i];
      }
      return false;
    });
  };
  if (sweep.at.empty() || sweep.timings.empty()) return found;
  const Timings* leader = quickest_from(0);
  for (size_t i = 1; i < sweep.at.size(); ++i) {
    const Timings* const quickest = quickest_from(i);
    if (margin * quickest->seconds[i] >= leader->seconds[i]) continue;
    const double at = passing_point(sweep, *leader, *quickest, i, varied);
    found.push_back({found.empty() ? at : std::max(at, found.back().at), leader->name, quickest->name});
    leader = quickest;
  }
  return found;
}

Sweep model_sweep(CollectiveSpec spec, uint32_t ranks, Varied varied, const std::vector<double>& at,
                  const LinkModel& link) {
  Sweep sweep{at};
  for (const Algorithm algorithm : algorithms_for(spec.collective)) {
    spec.algorithm = algorithm;
    Timings& timings = sweep.timings.emplace_back(Timings{name_of(algorithm)});
    for (const double value : at) {
      if (varied == Varied::bytes) spec.bytes = static_cast<uint64_t>(value);
      timings.seconds.push_back(
          predicted_seconds({spec, varied == Varied::ranks ? static_cast<uint32_t>(value) : ranks}, link));
    }
  }
  return sweep;
}

}  // namespace spikehelm
