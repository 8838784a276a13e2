// How the synapses into a group of tiles are merged into long rows. Nothing is drawn here.
#pragma once

#include <span>
#include <vector>

#include "engine/network/neurons.h"
#include "engine/protocol/settings.h"

namespace spikehelm::cpu {

// A synapse names its target by a 16-bit slot in the group's array of sums.
constexpr uint32_t kMaxGroupSums = 1 << 16;

// One projection into one tile of the group.
struct Block {
  uint32_t projection = 0, tile = 0;
  uint32_t member = 0;  // the tile's place in the group
  kernel::SumSlots sums;
  double mean_length = 0;
};

enum class RowForm {
  // Sorted by delay, and read one piece in each step. Best when many synapses share each delay.
  pieces,
  // The same with one weight for all, so that only the slots are stored.
  uniform_pieces,
  // Copied into the event queue when the spike arrives. Best for short rows with scattered delays.
  events,
  // The same for wide weights, which have a queue of their own.
  wide_events,
};

constexpr bool in_pieces(RowForm form) { return form == RowForm::pieces || form == RowForm::uniform_pieces; }

// Blocks with one source population whose rows are stored as one.
struct BundlePlan {
  uint32_t source = 0;
  RowForm form = RowForm::events;
  bool redrawable = true;
  std::vector<Block> blocks;
  double likely_sources =
      0;  // among which its rows lie: the population, or the part of a sheet near its tiles
  bool has_few_sources = false;  // whether that is a small part

  // A piece holds this many consecutive delays. Its slots run on into the sums of the following steps.
  uint32_t steps_per_piece = 1;
  uint32_t group_sums = 0;  // of one step

  // An entry for every source in every group would grow with the square of a sheet's size.
  MemoryLevel index_level(MemoryLevel level) const { return has_few_sources ? MemoryLevel::searched : level; }
  double mean_length() const;
  bool stored_at(MemoryLevel level) const { return level != MemoryLevel::procedural || !redrawable; }
};

uint32_t sums_in(const Network& network, std::span<const uint32_t> tiles);

// In order of source population.
std::vector<BundlePlan> plan_bundles(const Network& network, std::span<const uint32_t> tiles);

}  // namespace spikehelm::cpu
