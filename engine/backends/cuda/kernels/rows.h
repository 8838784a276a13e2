// Synapses as the device draws them, and how it finds their rows.
#pragma once

#include "engine/backends/cuda/kernels/thread.h"
#include "engine/kernel/row_draw.h"
#include "engine/kernel/wide_weight.h"

namespace spikehelm::cuda {

class Synapse {
 public:
  constexpr Synapse(uint32_t slot, uint32_t delay, int32_t weight, bool wide)
      : slot_(slot), delay_(wide ? delay | kWide : delay), weight_(weight) {}
  constexpr Synapse(kernel::SumSlots sums, uint32_t target, uint32_t delay, int32_t weight, bool wide)
      : Synapse(sums.of(target, weight, wide), delay, weight, wide) {}

  constexpr uint32_t slot() const { return slot_; }  // among the sums of all the rank's tiles
  constexpr uint32_t delay() const { return delay_ & ~kWide; }
  constexpr int32_t weight() const { return weight_; }
  constexpr bool wide() const { return (delay_ & kWide) != 0; }

  SPIKEHELM_PORTABLE Synapse times(double factor) const {
    Synapse scaled = *this;
    if (factor != 1) scaled.weight_ = kernel::scaled_weight(weight_, factor, wide());
    return scaled;
  }

 private:
  static constexpr uint32_t kWide = 1U << 31;

  uint32_t slot_ = 0, delay_ = 0;
  int32_t weight_ = 0;
};

// One projection into one tile.
struct BlockView {
  kernel::RowRule rule;
  uint64_t first_length = 0;  // in Blocks::lengths, which has one for each source
  kernel::SumSlots sums;
  uint32_t first_weight = 0, first_delay = 0, delay_mask = 0;
  bool wide = false;

  // For the weight of the i-th synapse of a row.
  SPIKEHELM_PORTABLE uint32_t wide_word(uint32_t source, uint32_t i) const {
    return wide ? kernel::single_draw(rule.wide_weight_sequence(source), i) : 0;
  }
};

struct Blocks {
  Span<BlockView> views;      // in order of source population
  Span<uint32_t> first_view;  // by population, and one more
  Span<uint32_t> lengths;
  Span<int32_t> weights;
  Span<uint32_t> delays;

  // Only a wide projection needs the second word.
  SPIKEHELM_PORTABLE Synapse decode(const BlockView& block, uint32_t drawn, uint32_t wide_word) const {
    const int32_t weight =
        block.wide ? kernel::wide_weight(weights.range(block.first_weight, 2 * kernel::kCurveHalf), wide_word)
                   : weights[block.first_weight + kernel::weight_code_of(drawn)];
    return {block.sums, kernel::target_of(drawn),
            delays[block.first_delay + (kernel::delay_code_of(drawn) & block.delay_mask)], weight,
            block.wide};
  }

  // Calls use(i, synapse) for one thread's part of a row that `team` threads draw between them. A part of a
  // split tile leaves out the synapses of the other parts.
  template <class Use>
  SPIKEHELM_PORTABLE void draw(const BlockView& block, uint32_t source, uint32_t length, uint32_t team_place,
                               uint32_t team, Use use) const {
    using kernel::ScalarLanes;
    const kernel::RowRule& rule = block.rule;
    const uint32_t candidates = rule.candidates(source);
    const auto offer = [&](uint64_t i, uint32_t drawn, uint32_t wide_word) {
      const uint32_t aimed = rule.aim(source, i, drawn);
      if (rule.is_own(aimed)) use(i, decode(block, rule.as_own(aimed), wide_word));
    };
    if (rule.choice == kernel::RowRule::Choice::distinct) {
      if (team_place != 0) return;  // each target depends on those before it
      kernel::DistinctTargets targets(rule, source, length);
      for (uint32_t i = 0; i < length; ++i) {
        const uint32_t codes =
            kernel::synapse_from<ScalarLanes>(kernel::single_draw(rule.sequence(source), i), candidates);
        offer(i, kernel::with_target(codes, targets.next()), block.wide_word(source, i));
      }
      return;
    }
    for (uint32_t position = team_place; position < kernel::positions_of(length); position += team) {
      const auto words = kernel::philox<ScalarLanes>(rule.sequence(source), position);
      const auto wide_words =
          block.wide ? kernel::philox<ScalarLanes>(rule.wide_weight_sequence(source), position) : words;
      for (uint32_t j = 0; j < 4; ++j) {
        const uint64_t i = kernel::draw_number(position, j);
        const uint32_t drawn = kernel::synapse_from<ScalarLanes>(kernel::word_of(words, j), candidates);
        if (i < length) offer(i, drawn, kernel::word_of(wide_words, j));
      }
    }
  }
};

// A tile of the model, as a source of spikes.
struct SourceTile {
  uint32_t population = 0, first = 0, size = 0;
  uint32_t member = kNone;  // its place among this rank's tiles
};

// A source tile whose neurons have rows here. One empty row follows its last, so every row has an end.
struct RowTile {
  uint32_t tile = 0, first_row = 0;
};

SPIKEHELM_PORTABLE RowTile owner_of_row(const Span<RowTile>& row_tiles, uint64_t row) {
  return row_tiles[partition_point(0, row_tiles.size,
                                   [&](uint64_t i) { return row_tiles[i].first_row <= row; }) -
                   1];
}

struct RowSpan {
  uint64_t start = 0, length = 0;
};

// The part of an index that is on the device.
struct IndexView {
  Span<uint32_t> first_row;  // by tile; kNone if it has no rows, or only the host knows them
  Span<uint64_t> starts;     // up to level 2
  Span<RowSpan> spans;       // at level 3, for one read in place of two

  SPIKEHELM_PORTABLE RowSpan find(uint32_t tile, uint32_t index) const {
    if (first_row[tile] == kNone) return {};
    const uint64_t row = first_row[tile] + index;
    return spans.size > 0 ? spans[row] : RowSpan{starts[row], starts[row + 1] - starts[row]};
  }
};

}  // namespace spikehelm::cuda
