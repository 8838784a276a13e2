#include "engine/balance/spatial_traffic.h"

#include <bit>
#include <numeric>

#include "engine/balance/strategies.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

constexpr uint32_t kSampled = 64;

// For each population, one that stands for all that local projections join it to.
std::vector<uint32_t> find_leaders(const Model& model) {
  std::vector<uint32_t> parents(model.populations.size());
  std::iota(parents.begin(), parents.end(), 0);
  const auto leader = [&](uint32_t p) {
    while (parents[p] != p) p = parents[p] = parents[parents[p]];
    return p;
  };
  for (const Projection& projection : model.projections) {
    if (!is_local(projection)) continue;
    const uint32_t first = leader(projection.source);
    parents[leader(projection.target)] = first;
  }
  for (uint32_t p = 0; p < parents.size(); ++p) parents[p] = leader(p);
  return parents;
}

}  // namespace

std::vector<uint32_t> following_space(const Network& network, std::vector<uint32_t> order) {
  const std::vector<uint32_t> leaders = find_leaders(network.model());
  std::map<uint32_t, size_t> first_of_leader;
  std::vector<std::pair<size_t, uint64_t>> keys(network.tiles().size());
  for (size_t i = 0; i < order.size(); ++i) {
    const uint32_t tile = order[i], population = network.tiles()[tile].population;
    keys[tile] = {i, 0};
    if (const SheetLayout* layout = network.space().layout(population)) {
      keys[tile] = {first_of_leader.try_emplace(leaders[population], i).first->second,
                    layout->tile_keys[tile - layout->first_tile]};
    }
  }
  std::ranges::stable_sort(order, {}, [&](uint32_t tile) { return keys[tile]; });
  return order;
}

Placement unless_scattered(const Network& network, const Workload& work, Placement evened,
                           std::span<const uint32_t> order) {
  constexpr double kWorthScattering = 1.05;
  if (std::ranges::none_of(network.model().projections, is_local)) return evened;
  Placement cut = cut_curve(order, work);
  const auto longest = [&](const Placement& placement) {
    return std::ranges::max(rank_times(work, placement));
  };
  if (longest(cut) > kWorthScattering * longest(evened) ||
      cut_traffic(network, work, evened) < cut_traffic(network, work, cut))
    return evened;
  return cut;
}

std::vector<LocalLink> local_links(const Network& network, uint32_t source_tile) {
  const Tile& span = network.tiles()[source_tile];
  std::map<uint32_t, uint64_t> by_tile;
  for (const uint32_t p : network.population(span.population).outgoing) {
    const Projection& projection = network.model().projections[p];
    if (!is_local(projection)) continue;
    const Neighbourhood near = network.space().neighbourhood(projection);
    for (const uint32_t target : near.target_tiles_near(source_tile)) {
      uint64_t& sampled = by_tile[target];
      for (uint32_t i = 0; i < kSampled; ++i) {
        if (near.can_reach(span.first + (2 * i + 1) * span.size / (2 * kSampled), network.tiles()[target]))
          sampled |= uint64_t{1} << i;
      }
    }
  }
  std::vector<LocalLink> links;
  for (const auto& [tile, sampled] : by_tile) {
    if (sampled != 0 && tile != source_tile) links.push_back({tile, sampled});
  }
  return links;
}

double share_of_sample(uint64_t sampled) { return static_cast<double>(std::popcount(sampled)) / kSampled; }

}  // namespace spikehelm
