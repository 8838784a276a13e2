#include "engine/teaching/machine/spread.h"

#include <cmath>

namespace spikehelm {
namespace {

// With this many synapses per source on a rank, the engine sends it every spike.
constexpr double kDenseRowLength = 5;

double neurons_of(const RunInfo& run, uint32_t population) {
  return std::max<uint64_t>(run.populations[population].neurons, 1);
}

Spread spread_by(const RunProfile& profile, const std::vector<uint32_t>& owners) {
  const size_t nodes = owners.empty() ? 0 : std::ranges::max(owners) + 1;
  Spread spread{std::vector<std::vector<Spread::PopulationShare>>(nodes)};
  std::vector<double> node_s(nodes);
  for (size_t i = 0; i < owners.size(); ++i) {
    const TileInfo& tile = profile.run.tiles[i];
    auto& held = spread.shares_by_node[owners[i]];
    if (held.empty() || held.back().population != tile.population) held.push_back({tile.population});
    held.back().share += tile.neurons / neurons_of(profile.run, tile.population);
    spread.busiest_s = std::max(spread.busiest_s, node_s[owners[i]] += profile.tile_s[i]);
  }
  return spread;
}

std::vector<uint32_t> fill_in_order(const std::vector<double>& costs, double capacity) {
  std::vector<uint32_t> owners;
  owners.reserve(costs.size());
  uint32_t node = 0;
  double held = 0;
  for (const double cost : costs) {
    if (held > 0 && held + cost > capacity) {
      ++node;
      held = 0;
    }
    held += cost;
    owners.push_back(node);
  }
  return owners;
}

}  // namespace

void check_spreadable(const RunProfile& profile) {
  if (!(profile.useful_s() > 0)) refuse("this run has measured no costs");
  if (profile.run.window_steps == 0) refuse("this run does not say how often its ranks exchange spikes");
}

Spread spread_tiles(const RunProfile& profile, uint32_t nodes) {
  double too_small = 0, enough = 2 * profile.useful_s();
  for (int halving = 0; halving < 60; ++halving) {
    const double capacity = (too_small + enough) / 2;
    (fill_in_order(profile.tile_s, capacity).back() < nodes ? enough : too_small) = capacity;
  }
  // More nodes would not relieve the one with the costliest tile.
  return spread_by(profile,
                   fill_in_order(profile.tile_s, std::max(enough, std::ranges::max(profile.tile_s))));
}

Spread spread_grown(const RunProfile& profile, uint32_t nodes) {
  Spread spread{std::vector<std::vector<Spread::PopulationShare>>(nodes), static_cast<double>(nodes),
                profile.useful_s()};
  std::vector<double> widths(profile.run.populations.size());  // in nodes
  for (size_t tile = 0; tile < profile.tile_s.size(); ++tile)
    widths[profile.run.tiles[tile].population] += profile.tile_s[tile] / spread.busiest_s * nodes;
  double begin = 0;
  for (uint32_t population = 0; population < widths.size(); ++population) {
    const double width = widths[population], end = begin + width;
    const uint32_t first = std::min(static_cast<uint32_t>(begin), nodes - 1);
    if (width < 1e-6) spread.shares_by_node[first].push_back({population, 1});
    for (uint32_t node = first; width >= 1e-6 && node < nodes && node < end; ++node) {
      const double overlap = std::min(end, node + 1.0) - std::max<double>(begin, node);
      if (overlap > 1e-9) spread.shares_by_node[node].push_back({population, overlap / width});
    }
    begin = end;
  }
  return spread;
}

void for_each_message(const RunProfile& profile, const Spread& spread, const SpikeMessage& use) {
  const RunInfo& run = profile.run;
  const size_t nodes = spread.shares_by_node.size();
  std::vector<std::vector<std::pair<uint32_t, double>>> holders(run.populations.size());
  for (uint32_t node = 0; node < nodes; ++node) {
    for (const auto& [population, share] : spread.shares_by_node[node])
      holders[population].emplace_back(node, share);
  }
  std::vector<std::vector<PathwayInfo>> outgoing(run.populations.size());
  for (const PathwayInfo& projection : run.projections) outgoing[projection.source].push_back(projection);

  // By node, the share of a population's neurons that have a synapse there. Consecutive nodes hold the same
  // population, so the last result is kept.
  std::vector<double> reached(nodes);
  std::optional<uint32_t> reached_by;
  const auto find_reach = [&](uint32_t source) {
    if (std::exchange(reached_by, source) == source) return;
    std::ranges::fill(reached, 0);
    for (const PathwayInfo& projection : outgoing[source]) {
      const double row_length = projection.synapses / neurons_of(run, source);
      for (const auto& [node, share] : holders[projection.target]) reached[node] += row_length * share;
    }
    for (double& each : reached) each = each >= kDenseRowLength ? 1 : -std::expm1(-each);
  };

  constexpr double kSilent = -1;
  const double exchanges = profile.model_ms / profile.run.exchange_interval_ms();
  for (uint32_t from = 0; from < nodes; ++from) {
    std::vector<double> spikes(nodes, kSilent);
    for (const auto& [population, share] : spread.shares_by_node[from]) {
      find_reach(population);
      const double fired = profile.spikes[population] * spread.growth * share / exchanges;
      for (size_t to = 0; to < nodes; ++to) {
        if (reached[to] > 0) spikes[to] = std::max(spikes[to], 0.0) + fired * reached[to];
      }
    }
    for (uint32_t to = 0; to < nodes; ++to) {
      if (to != from && spikes[to] != kSilent) use(from, to, spikes[to]);
    }
  }
}

std::optional<double> modelled_over_recorded(const RunProfile& profile) {
  if (profile.needed_spikes == 0) return std::nullopt;
  double modelled = 0;
  for_each_message(profile, spread_by(profile, profile.owners),
                   [&](uint32_t, uint32_t, double spikes) { modelled += spikes; });
  return modelled * profile.traffic_ms / profile.run.exchange_interval_ms() / profile.needed_spikes;
}

}  // namespace spikehelm
