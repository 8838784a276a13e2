#include "engine/backends/cuda/build/row_plan.h"

#include "engine/base/error.h"
#include "engine/network/neurons.h"

namespace spikehelm::cuda {
namespace {

RowKind kind_of(const Projection& projection) {
  if (projection.is_listed()) return RowKind::listed;
  return drawn_by_source(projection) ? RowKind::by_source : RowKind::by_target;
}

}  // namespace

RowPlan plan_rows(const Network& network, std::span<const uint32_t> tiles, RowKind kind) {
  RowPlan plan;
  uint32_t first_slot = 0;
  for (const uint32_t tile : tiles) {
    const Network::PopulationFacts& target = network.population(network.tiles()[tile].population);
    for (const uint32_t p : target.static_incoming) {
      const Projection& projection = network.model().projections[p];
      if (kind_of(projection) != kind) continue;
      plan[projection.source].push_back({p, tile, sum_slots(network, p, tile, first_slot)});
    }
    first_slot += sum_count(network, tile);
  }
  return plan;
}

TileChange::TileChange(std::span<const uint32_t> present, std::span<const uint32_t> next) {
  for (const uint32_t tile : next)
    (std::ranges::binary_search(present, tile) ? staying : arriving).push_back(tile);
}

SynapseFormat choose_format(const Network& network, std::span<const uint32_t> tiles, const RowPlan& plan,
                            uint32_t low_bits) {
  uint64_t width = 0;
  uint32_t longest_delay = 0;
  for (const uint32_t tile : tiles) width += sum_count(network, tile);
  for (const auto& [source, blocks] : plan) {
    for (const PlannedBlock& block : blocks)
      longest_delay = std::max(longest_delay, network.projection(block.projection).longest_delay);
  }
  return {static_cast<uint32_t>(width), low_bits, 2 * width * longest_delay > uint64_t{1} << low_bits};
}

uint64_t count_rows(const Network& network, const RowPlan& plan) {
  uint64_t rows = 0;
  for (const auto& [source, blocks] : plan)
    rows += uint64_t{network.model().populations[source].size} + network.tiles().of_population(source).size();
  return rows;
}

RowOrder::RowOrder(const Network& network, const RowPlan& plan) : first_row(network.tiles().size(), kNone) {
  countable(count_rows(network, plan), "source neurons");
  for (const auto& [source, blocks] : plan) {
    const TileRange tiles = network.tiles().of_population(source);
    for (uint32_t tile = tiles.begin; tile < tiles.end; ++tile) {
      first_row[tile] = rows;
      row_tiles.push_back({tile, rows});
      rows += network.tiles()[tile].size + 1;
    }
  }
}

uint32_t countable(uint64_t count, std::string_view what) {
  if (count >= kNone) refuse("one GPU would have {} {}, and can count {}", count, what, kNone - 1);
  return count;
}

}  // namespace spikehelm::cuda
