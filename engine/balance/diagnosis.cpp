#include "engine/balance/diagnosis.h"

#include <numeric>

#include "engine/base/knapsack.h"
#include "engine/protocol/busiest.h"

namespace spikehelm {
namespace {

constexpr double kFairBalance = 0.9, kFairSteadiness = 0.8, kFairCommunication = 0.7;
constexpr double kFewestWindows = 10;
constexpr double kHotCostPerNeuron = 1.3;  // over the median area's
constexpr double kUsefulGain = 1.05;
constexpr size_t kMostNamed = 3;

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }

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

void explain_imbalance(const RunInfo& run, const Workload& work, Diagnosis& found) {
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
  const double ceiling = time / std::max(ideal, slowest_tile);
  found.rebalancing_helps = ceiling > kUsefulGain;
  const std::string advice =
      found.rebalancing_helps
          ? fmt::format("rebalancing can make the run up to {:.2f} times as fast", ceiling)
      : slowest_tile > ideal ? "rebalancing cannot help, as one tile alone takes about that long"
                             : "rebalancing would not help, as the latest costs are even";
  found.sentence = fmt::format("Rank {} holds the others up (load balance {}) because {}; {}.", rank,
                               percent(found.load_balance), cause, advice);
}

std::string explain_alternation(const RunInfo& run, const Phases& phases, const Workload& work,
                                double steadiness) {
  std::vector<uint32_t> ranks(phases.ranks.size());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, std::greater(),
                           [&](uint32_t r) { return phases.ranks[r].slowest_windows; });
  const auto describe = [&](uint32_t rank) {
    const std::string areas = leading_names(run, costs_by_area(run, work, rank));
    return fmt::format("rank {}{} in {}", rank, areas.empty() ? "" : " (" + areas + ")",
                       percent(phases.ranks[rank].slowest_windows / phases.sampled_windows));
  };
  return fmt::format(
      "The slowest rank keeps changing, {} of the windows and {}, which adds {} to the time of the work; "
      "rebalancing cannot help.",
      describe(ranks[0]), describe(ranks[1]), percent(1 / steadiness - 1));
}

std::string explain_communication(const Phases& phases, const Diagnosis& found) {
  const Phases::Rank& rank = phases.ranks[found.slowest_rank];
  const double telemetry_s = phases.ranks[0].telemetry_s;
  const char* cause = telemetry_s > std::max(rank.transfer_s, rank.wait_s - telemetry_s)
                          ? "rank 0 has spikes to record"
                      : rank.transfer_s > rank.wait_s ? "it has spikes to transfer"
                                                      : "it waits for messages or for a core";
  return fmt::format(
      "The load is even ({}), but even the busiest rank, {}, works only {} of the time, mostly because {}; "
      "rebalancing cannot help.",
      percent(found.load_balance), found.slowest_rank, percent(found.communication_efficiency), cause);
}

}  // namespace

void Phases::add(const Frame& frame, double lanes, double kept) {
  const auto add_to = [&](double& sum, double value) { sum = kept * sum + value; };
  ranks.resize(frame.ranks.size());
  double busy_s = 0;
  for (size_t r = 0; r < ranks.size(); ++r) {
    const RankSample& sample = frame.ranks[r];
    add_to(ranks[r].update_s, sample.update_s / lanes);
    add_to(ranks[r].deliver_s, sample.deliver_s / lanes);
    add_to(ranks[r].transfer_s, std::max(sample.exchange_s - sample.wait_s, 0.0));
    add_to(ranks[r].wait_s, sample.wait_s);
    add_to(ranks[r].telemetry_s, sample.telemetry_s);
    add_to(ranks[r].sampled_s, sample.sampled_s);
    add_to(ranks[r].slowest_windows, static_cast<double>(sample.slowest_windows));
    if (r == 0) busy_s = sample.useful_s() / lanes + sample.exchange_s + sample.telemetry_s;
  }
  add_to(busiest_s, busiest_seconds(frame) / lanes);
  add_to(span_ms, frame.end_ms - frame.begin_ms);
  // The pauses of a speed limit must not count as waiting. Only rank 0's busy time leaves them out.
  add_to(wall_s, frame.speed_limit > 0 ? std::min(busy_s, frame.wall_s) : frame.wall_s);
  add_to(sampled_windows, static_cast<double>(frame.sampled_windows));
  add_to(sampled_peak_s, frame.sampled_peak_s);
}

std::vector<double> Phases::useful_s() const {
  std::vector<double> seconds;
  seconds.reserve(ranks.size());
  for (const Rank& rank : ranks) seconds.push_back(rank.update_s + rank.deliver_s);
  return seconds;
}

double Phases::load_balance() const {
  const std::vector<double> useful = useful_s();
  const double mean_s =
      std::accumulate(useful.begin(), useful.end(), 0.0) / static_cast<double>(useful.size());
  return busiest_s > 0 ? std::min(mean_s / busiest_s, 1.0) : 1;
}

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

Diagnosis diagnose(const RunInfo& run, const Phases& phases, const Workload& work) {
  Diagnosis found;
  const std::vector<double> useful = phases.useful_s();
  const auto slowest = std::ranges::max_element(useful);
  if (slowest == useful.end() || *slowest <= 0 || phases.wall_s <= 0) return found;
  found.slowest_rank = static_cast<uint32_t>(slowest - useful.begin());
  found.areas = costs_by_area(run, work, found.slowest_rank);
  found.load_balance = phases.load_balance();
  found.communication_efficiency = std::min(phases.busiest_s / phases.wall_s, 1.0);
  const double lasting_balance = efficiency(useful);  // the part that a placement decides
  if (phases.sampled_windows >= kFewestWindows && phases.sampled_peak_s > 0)
    found.steadiness =
        std::ranges::max(phases.ranks, {}, &Phases::Rank::sampled_s).sampled_s / phases.sampled_peak_s;

  found.cause = Cause::none;
  if (useful.size() == 1) {
    found.sentence = fmt::format("One rank does all the work, led by {}, so there is nothing to balance.",
                                 leading_names(run, found.areas));
  } else if (found.steadiness < std::min(kFairSteadiness, lasting_balance)) {
    found.cause = Cause::alternating;
    found.sentence = explain_alternation(run, phases, work, found.steadiness);
  } else if (lasting_balance < kFairBalance) {
    explain_imbalance(run, work, found);
  } else if (found.communication_efficiency < kFairCommunication) {
    found.cause = Cause::communication;
    found.sentence = explain_communication(phases, found);
  } else {
    found.sentence = fmt::format(
        "No rank holds the others up (load balance {}, communication efficiency {}), so rebalancing would "
        "gain little.",
        percent(found.load_balance), percent(found.communication_efficiency));
  }
  return found;
}

}  // namespace spikehelm
