// The kernels that build a rank's rows and routing tables.
#pragma once

#include "engine/backends/cuda/kernels/stored_synapses.h"
#include "engine/kernel/column_draw.h"

namespace spikehelm::cuda {

struct ScatterJob {
  kernel::Sequence sequence;
  uint64_t count = 0, first_length = 0;
  uint32_t sources = 0;
};

// Gives each synapse of a fixed total to a random source. One block does a job.
struct ScatterLengths {
  Span<ScatterJob> jobs;
  Span<uint32_t> lengths;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    constexpr uint32_t kPositions = kernel::positions_of(kernel::kScatterBatch);
    for (uint64_t next = thread.block; next < jobs.size; next += thread.blocks) {
      ScatterJob job = jobs[next];
      for (uint64_t at = thread.lane; at < kernel::positions_of(job.count); at += kBlockThreads) {
        job.sequence.c = at / kPositions;
        const auto words = kernel::philox<kernel::ScalarLanes>(job.sequence, at % kPositions);
        for (uint32_t j = 0; j < 4; ++j) {
          const uint64_t source = uint64_t{kernel::word_of(words, j)} * job.sources >> 32;
          if (kernel::draw_number(at, j) < job.count) atomic_add(lengths[job.first_length + source], 1);
        }
      }
    }
  }
};

struct AddLengths {
  Span<uint32_t> added, lengths;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    for (uint64_t i = thread.number(); i < added.size; i += thread.count()) lengths[i] += added[i];
  }
};

struct SumLengths {
  Span<uint32_t> lengths;
  Span<uint64_t> sum;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    uint64_t own = 0;
    for (uint64_t i = thread.number(); i < lengths.size; i += thread.count()) own += lengths[i];
    if (own > 0) atomic_add(sum[0], own);
  }
};

// Sets one bit for each length that is not zero.
struct MarkNeeded {
  Span<uint32_t> lengths, bits;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    for (uint64_t word = thread.number(); word < bits.size; word += thread.count()) {
      uint32_t marks = 0;
      for (uint32_t bit = 0; bit < 32; ++bit) marks |= (lengths[word * 32 + bit] > 0 ? 1U : 0U) << bit;
      bits[word] = marks;
    }
  }
};

// Walks the rows that are drawn by source, twice. With no room for synapses it writes each row's length to
// `starts`; once those are summed up, a warp draws each row.
struct DrawRows {
  Blocks blocks;
  Span<SourceTile> sources;
  Span<RowTile> row_tiles;
  Span<uint64_t> starts;
  StoredSynapses synapses;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    const bool counting = synapses.empty();
    const uint32_t team = counting ? 1 : kWarpThreads;
    for (uint64_t row = thread.number() / team; row < starts.size; row += thread.count() / team) {
      const RowTile owner = owner_of_row(row_tiles, row);
      const SourceTile tile = sources[owner.tile];
      if (row - owner.first_row == tile.size) continue;
      const uint32_t source = tile.first + (row - owner.first_row);
      uint64_t at = starts[row];
      for (uint32_t b = blocks.first_view[tile.population]; b < blocks.first_view[tile.population + 1]; ++b) {
        const BlockView& block = blocks.views[b];
        const uint32_t length = blocks.lengths[block.first_length + source];
        if (!counting && length > 0) {
          blocks.draw(block, source, length, thread.lane % team, team,
                      [&](uint64_t i, const Synapse& synapse) { synapses.put(at + i, synapse); });
        }
        at += length;
      }
      if (counting) starts[row] = at;
    }
  }
};

// A synapse of a fixed in-degree is first a key: its source, then its target within the tile.
constexpr uint32_t kKeyTargetBits = 32 - kernel::kTargetShift;

struct DrawColumns {
  kernel::ColumnRule rule;
  uint32_t first_target = 0, targets = 0;
  Span<uint64_t> keys;
  Span<uint64_t> taken;  // zeroed; each target's part serves as a hash set of twice its in-degree

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    const auto put = [&](uint32_t target, uint64_t i, uint32_t choice) {
      keys[uint64_t{target} * rule.indegree + i] =
          uint64_t{rule.source_of(choice, first_target + target)} << kKeyTargetBits | target;
    };
    if (rule.scales_words()) {
      for (uint64_t at = thread.number(); at < keys.size; at += thread.count()) {
        const uint32_t target = at / rule.indegree, i = at % rule.indegree;
        put(target, i, rule.scale(kernel::single_draw({rule.key, first_target + target}, i)));
      }
      return;
    }
    for (uint64_t target = thread.number(); target < targets; target += thread.count()) {
      rule.draw_in_order(
          first_target + target, [&](uint32_t choice) { return insert(target, choice); },
          [&](uint32_t i, uint32_t choice) { put(target, i, choice); });
    }
  }

  SPIKEHELM_PORTABLE bool insert(uint64_t target, uint32_t choice) const {
    const uint64_t places = 2 * uint64_t{rule.indegree};
    for (uint64_t at = uint64_t{choice} * 0x9E3779B1 % places;; at = at + 1 == places ? 0 : at + 1) {
      uint64_t& pair = taken[target * rule.indegree + at / 2];
      const uint32_t shift = at % 2 * 32, held = pair >> shift;
      if (held == 0) pair |= uint64_t{choice + 1} << shift;
      if (held == 0 || held == choice + 1) return held == 0;
    }
  }
};

// Counts the keys in their rows' `cursors`, or, given room, places their synapses there. For that the keys
// must be sorted, because a synapse's codes depend on its place among its source's targets.
struct PlaceColumns {
  Blocks blocks;
  uint32_t view = 0;
  uint32_t first_row = 0, tile_size = 0;  // of the source population
  Span<uint64_t> keys, cursors;
  StoredSynapses synapses;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    const BlockView& block = blocks.views[view];
    for (uint64_t at = thread.number(); at < keys.size; at += thread.count()) {
      const uint32_t source = keys[at] >> kKeyTargetBits, target = keys[at] % (1U << kKeyTargetBits);
      const uint64_t place = atomic_add(cursors[uint64_t{first_row} + source + source / tile_size], 1);
      if (synapses.empty()) continue;
      const uint64_t first =
          partition_point(0, at, [&](uint64_t i) { return keys[i] >> kKeyTargetBits < source; });
      const uint32_t codes = kernel::synapse_from<kernel::ScalarLanes>(
          kernel::single_draw(block.rule.sequence(source), at - first), block.rule.targets);
      synapses.put(place, blocks.decode(block, kernel::with_target(codes, target),
                                        block.wide_word(source, at - first)));
    }
  }
};

// Makes level 3's index from the starts of the rows, or the other way round.
struct ConvertIndex {
  Span<uint64_t> starts;
  Span<RowSpan> spans;
  bool to_spans = true;

  SPIKEHELM_PORTABLE void operator()(Thread thread) const {
    for (uint64_t row = thread.number(); row < starts.size; row += thread.count()) {
      if (to_spans) {
        spans[row] = {starts[row], row + 1 < starts.size ? starts[row + 1] - starts[row] : 0};
      } else {
        starts[row] = spans[row].start;
      }
    }
  }
};

}  // namespace spikehelm::cuda
