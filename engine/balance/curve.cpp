#include <numeric>

#include "engine/balance/spatial_traffic.h"
#include "engine/balance/strategies.h"
#include "engine/base/hilbert.h"

namespace spikehelm {
namespace {

constexpr uint32_t kBits = 10;

std::vector<uint64_t> area_keys(const Network& network) {
  const std::vector<AreaPosition>& positions = network.model().positions;
  std::array<double, 3> low{};
  double extent = 0;
  for (size_t axis = 0; axis < low.size() && !positions.empty(); ++axis) {
    const auto [least, most] =
        std::ranges::minmax(positions, {}, [&](const AreaPosition& each) { return each.mm[axis]; });
    low[axis] = least.mm[axis];
    extent = std::max(extent, most.mm[axis] - least.mm[axis]);
  }
  std::vector<uint64_t> keys;
  for (const std::string& area : network.areas()) {
    const auto found = std::ranges::find(positions, area, &AreaPosition::area);
    std::array<uint32_t, 3> cell{};
    for (size_t axis = 0; axis < cell.size() && found != positions.end() && extent > 0; ++axis)
      cell[axis] = static_cast<uint32_t>((found->mm[axis] - low[axis]) / extent * ((1U << kBits) - 1));
    keys.push_back(found != positions.end() ? hilbert_index(cell, kBits) : ~uint64_t{0});
  }
  return keys;
}

}  // namespace

std::vector<uint32_t> curve_order(const Network& network) {
  const std::vector<uint64_t> keys = area_keys(network);
  std::vector<uint32_t> order(network.tiles().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t tile) {
    const uint32_t area = network.population(network.tiles()[tile].population).area;
    return std::pair(keys[area], area);
  });
  return following_space(network, std::move(order));
}

Placement cut_curve(std::span<const uint32_t> order, const Workload& work) {
  Placement placement(order.size());
  const auto fill_up_to = [&](double longest) {
    uint32_t rank = 0;
    double load = 0;
    for (const uint32_t tile : order) {
      while ((load + work.costs[tile]) * work.slowness[rank] > longest) {
        if (++rank == work.ranks()) return false;
        load = 0;
      }
      load += work.costs[tile];
      placement[tile] = rank;
    }
    return true;
  };
  double too_short = 0;
  double enough = 2 * work.slowness[0] * std::accumulate(work.costs.begin(), work.costs.end(), 0.0);
  for (int halving = 0; halving < 48; ++halving) {
    const double middle = (too_short + enough) / 2;
    (fill_up_to(middle) ? enough : too_short) = middle;
  }
  fill_up_to(enough);
  return placement;
}

}  // namespace spikehelm
