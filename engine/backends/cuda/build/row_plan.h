// Which rows a rank's tiles have, and where their sums are. Nothing here is drawn, or needs a device.
#pragma once

#include <map>

#include "engine/backends/cuda/kernels/stored_synapses.h"
#include "engine/network/network.h"

namespace spikehelm::cuda {

// A rank keeps one set of rows for each way in which they are made.
enum class RowKind : uint32_t { by_source, by_target, listed };
inline constexpr std::array kRowKinds = {RowKind::by_source, RowKind::by_target, RowKind::listed};

// One projection into one tile.
struct PlannedBlock {
  uint32_t projection = 0, tile = 0;
  kernel::SumSlots sums;
};

// By source population.
using RowPlan = std::map<uint32_t, std::vector<PlannedBlock>>;

RowPlan plan_rows(const Network& network, std::span<const uint32_t> tiles, RowKind kind);

// How a rank's tiles change in a move. All lists ascend.
struct TileChange {
  TileChange(std::span<const uint32_t> present, std::span<const uint32_t> next);

  std::vector<uint32_t> staying, arriving;
};

// The smallest form that holds the synapses of a plan for these tiles.
SynapseFormat choose_format(const Network& network, std::span<const uint32_t> tiles, const RowPlan& plan,
                            uint32_t low_bits);

// One for each source neuron, and an empty one after each source tile.
uint64_t count_rows(const Network& network, const RowPlan& plan);

// The rows' numbers.
struct RowOrder {
  RowOrder(const Network& network, const RowPlan& plan);

  std::vector<uint32_t> first_row;  // by tile; kNone if it has no rows
  std::vector<RowTile> row_tiles;
  uint32_t rows = 0;
};

// Kernels count in 32 bits. Throws InputError if `count` of `what` are too many for that.
uint32_t countable(uint64_t count, std::string_view what);

}  // namespace spikehelm::cuda
