#include "engine/balance/explanation.h"

#include <numeric>

namespace spikehelm {
namespace {

constexpr double kHotCostPerNeuron = 1.3;  // over the median area's
constexpr double kUsefulGain = 1.03;
constexpr size_t kMostNamed = 3;

// Names the first few areas that have at least a quarter of the first one's cost.
std::string leading_names(const RunInfo& run, const std::vector<AreaCost>& areas) {
  std::string text;
  size_t count = 0;
  while (count < std::min(areas.size(), kMostNamed) && 4 * areas[count].cost >= areas[0].cost) ++count;
  for (size_t i = 0; i < count; ++i)
    text += (i == 0 ? "" : i + 1 == count ? " and " : ", ") + run.areas[areas[i].area].name;
  return text;
}

// The areas whose neurons cost clearly more than the median area's. Each is returned with its excess cost.
std::vector<AreaCost> hot_areas(const RunInfo& run, const Workload& work, std::vector<AreaCost> areas) {
  std::vector<double> costs_per_neuron;
  for (const AreaCost& area : costs_by_area(run, work, std::nullopt)) {
    if (area.cost > 0) costs_per_neuron.push_back(area.cost / area.neurons);
  }
  if (costs_per_neuron.empty()) return {};
  std::ranges::sort(costs_per_neuron);
  const double usual = costs_per_neuron[(costs_per_neuron.size() - 1) / 2];
  std::erase_if(areas,
                [&](const AreaCost& area) { return area.cost < kHotCostPerNeuron * usual * area.neurons; });
  for (AreaCost& area : areas) area.cost -= usual * area.neurons;
  std::ranges::stable_sort(areas, std::greater(), &AreaCost::cost);
  return areas;
}

void explain_imbalance(const RunInfo& run, const Workload& work, Explanation& found) {
  const uint32_t rank = found.slowest_rank;
  const double time = rank_times(work, work.present)[rank], ideal = ideal_time(work);
  const std::vector<AreaCost> hot = hot_areas(run, work, found.areas);
  double excess = 0;
  for (const AreaCost& area : hot) excess += area.cost;

  std::string cause;
  if (const double slowness = work.slowness[rank]; slowness > 1 && time - time / slowness >= excess) {
    found.cause = Cause::slow_rank;
    cause = fmt::format("it takes {:.1f} times as long as the others for the same work", slowness);
  } else if (!hot.empty() && 2 * excess >= time - ideal) {
    found.cause = Cause::hot_area;
    cause = "of high activity in " + leading_names(run, hot);
  } else {
    found.cause = Cause::placement;
    cause = "it holds more than its share of the work, led by " + leading_names(run, found.areas);
  }
  const double slowest_tile = std::ranges::max(work.costs) * std::ranges::min(work.slowness);
  const std::string crowded = describe_oversubscription(run);
  const bool is_indivisible = slowest_tile * kUsefulGain > time;
  found.rebalancing_helps = crowded.empty() ? found.speedup > kUsefulGain : !is_indivisible;
  const std::string advice =
      !found.rebalancing_helps
          ? (slowest_tile > ideal ? "rebalancing cannot help, as one tile alone takes about that long"
                                  : "rebalancing would gain little")
      : crowded.empty()
          ? fmt::format("rebalancing would make the run about {:.2f} times as fast", found.speedup)
          : "rebalancing would even the load, but no gain can be predicted because " + crowded;
  found.sentence = fmt::format("Rank {} holds the others up (load balance {}) because {}; {}.", rank,
                               percent(found.efficiency.balance), cause, advice);
}

std::string explain_alternation(const RunInfo& run, const SpanLoad& load, const Workload& work,
                                double steadiness) {
  std::vector<uint32_t> ranks(load.ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(), [&](uint32_t r) { return load.ranks[r].slowest_windows; });
  const auto describe = [&](uint32_t rank) {
    const std::string areas = leading_names(run, costs_by_area(run, work, rank));
    return fmt::format("rank {}{} in {}", rank, areas.empty() ? "" : " (" + areas + ")",
                       percent(load.ranks[rank].slowest_windows / load.sampled_windows));
  };
  return fmt::format(
      "The slowest rank keeps changing, {} of the windows and {}, which adds {} to the time of the work; "
      "rebalancing cannot help.",
      describe(ranks[0]), describe(ranks[1]), percent(1 / steadiness - 1));
}

std::string explain_communication(const SpanLoad& load, const Diagnosis& found) {
  const SpanLoad::Rank& rank = load.ranks[found.slowest_rank];
  const double telemetry_s = load.ranks[0].telemetry_s;
  const char* cause = telemetry_s > std::max(rank.transfer_s, rank.wait_s - telemetry_s)
                          ? "rank 0 has spikes to record"
                      : rank.transfer_s > rank.wait_s ? "it has spikes to transfer"
                                                      : "it waits for messages";
  return fmt::format(
      "The load is even ({}), but even the busiest rank, {}, works only {} of the time, mostly because {}; "
      "rebalancing cannot help.",
      percent(found.efficiency.balance), found.slowest_rank, percent(found.efficiency.communication), cause);
}

}  // namespace

std::vector<AreaCost> costs_by_area(const RunInfo& run, const Workload& work, std::optional<uint32_t> rank) {
  std::vector<AreaCost> areas(run.areas.size());
  for (size_t tile = 0; tile < run.tiles.size(); ++tile) {
    if (rank && work.present[tile] != *rank) continue;
    const uint32_t area = run.populations[run.tiles[tile].population].area;
    areas[area] = {area, areas[area].cost + work.costs[tile], areas[area].neurons + run.tiles[tile].neurons};
  }
  std::erase_if(areas, [](const AreaCost& area) { return area.neurons == 0; });
  std::ranges::stable_sort(areas, std::greater(), &AreaCost::cost);
  return areas;
}

Explanation explain(const RunInfo& run, const SpanLoad& load, const Workload& work,
                    const std::function<double()>& predict_speedup) {
  Explanation found{diagnose(run, load)};
  if (found.cause == Cause::unknown) return found;
  found.areas = costs_by_area(run, work, found.slowest_rank);
  if (run.ranks == 1) {
    found.sentence = fmt::format("One rank does all the work, led by {}, so there is nothing to balance.",
                                 leading_names(run, found.areas));
  } else if (found.cause == Cause::alternating) {
    found.sentence = explain_alternation(run, load, work, load.steadiness());
  } else if (found.cause == Cause::imbalance) {
    found.speedup = predict_speedup();
    explain_imbalance(run, work, found);
  } else if (found.cause == Cause::communication) {
    found.sentence = explain_communication(load, found);
  } else {
    found.sentence += " Rebalancing would gain little.";
  }
  return found;
}

}  // namespace spikehelm
