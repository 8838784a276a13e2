#include <bit>

#include "engine/backends/cuda/build/stored_rows.h"
#include "engine/network/neurons.h"
#include "engine/network/row_reader.h"

namespace spikehelm::cuda {
namespace {

// Turns the lengths in `starts` into starts. The last row is empty, so it starts at the total.
void allot(const Queue& queue, StoredRows& rows, SynapseFormat format) {
  queue->exclusive_sum(rows.starts.span());
  rows.synapses = {queue.device(), format,
                   queue.download(rows.starts.span().part(rows.starts.size() - 1, 1))[0]};
}

// Draws each block's columns twice, to count and then to place them, so the scratch is that of one block.
class ColumnWalk {
 public:
  ColumnWalk(const BuildContext& context, const RowOrder& order, const RowPlan& plan)
      : context_(context), order_(order), plan_(plan), tables_(context, plan, RowKind::by_target) {
    uint64_t most = 0;
    for (const auto& [source, blocks] : plan) {
      for (const PlannedBlock& block : blocks) most = std::max(most, synapses_in(block));
    }
    keys_ = {context.queue.device(), most};
    spare_ = {context.queue.device(), most};
  }

  void walk(Span<uint64_t> cursors, const StoredSynapses& synapses) const {
    const Tiling& tiles = context_.network.tiles();
    uint32_t view = 0;
    for (const auto& [source, blocks] : plan_) {
      const uint32_t first_tile = tiles.of_population(source).begin;
      const uint32_t bits =
          kKeyTargetBits + std::bit_width(context_.network.model().populations[source].size);
      for (const PlannedBlock& block : blocks) {
        if (context_.stop.stop_requested()) break;
        Span<uint64_t> keys = draw(block);
        if (!synapses.empty()) keys = context_.queue->sort(keys, spare_.span().part(0, keys.size), bits);
        context_.queue.launch(PlaceColumns{tables_.view(), view++, order_.first_row[first_tile],
                                           tiles[first_tile].size, keys, cursors, synapses},
                              keys.size);
      }
    }
    context_.queue->wait();
  }

 private:
  uint64_t synapses_in(const PlannedBlock& block) const {
    return context_.network.model().projections[block.projection].count *
           context_.network.tiles()[block.tile].size;
  }

  Span<uint64_t> draw(const PlannedBlock& block) const {
    const Tile& tile = context_.network.tiles()[block.tile];
    const kernel::ColumnRule rule = make_column_rule(context_.network, block.projection);
    const Span<uint64_t> keys = keys_.span().part(0, synapses_in(block)),
                         taken = spare_.span().part(0, keys.size);
    if (rule.distinct) context_.queue->zero(taken.address, taken.size * sizeof(uint64_t));
    context_.queue.launch(DrawColumns{rule, tile.first, tile.size, keys, taken},
                          rule.scales_words() ? keys.size : tile.size);
    return keys;
  }

  const BuildContext& context_;
  const RowOrder& order_;
  const RowPlan& plan_;
  BlockTables tables_;
  Array<uint64_t> keys_, spare_;
};

std::vector<MovedSlots> find_moves(const Network& network, std::span<const uint32_t> from,
                                   std::span<const uint32_t> to) {
  std::map<uint32_t, uint32_t> new_begins;
  for (uint32_t slot = 0; const uint32_t tile : to)
    new_begins[tile] = std::exchange(slot, slot + sum_count(network, tile));
  std::vector<MovedSlots> moves;
  for (uint32_t slot = 0; const uint32_t tile : from) {
    const uint32_t begin = std::exchange(slot, slot + sum_count(network, tile));
    if (new_begins.contains(tile)) moves.push_back({begin, slot, new_begins[tile]});
  }
  return moves;
}

// Copies one source's rows, in the same two passes as a ColumnWalk.
class CopyWalk {
 public:
  CopyWalk(const BuildContext& context, const RowSource& source, std::span<const uint32_t> tiles)
      : queue_(context.queue),
        source_(source),
        row_tiles_(queue_.upload(source.order.row_tiles)),
        moves_(queue_.upload(find_moves(context.network, source.tiles, tiles))) {}

  void walk(Span<uint32_t> first_row, Span<uint64_t> cursors, const StoredSynapses& synapses) const {
    constexpr uint64_t kSynapsesPerThread = 8;
    const uint64_t rows = source_.order.rows;
    const uint32_t team = std::bit_floor(
        std::clamp<uint64_t>(source_.synapses.packed.size / rows / kSynapsesPerThread, 1, kWarpThreads));
    queue_.launch(CopyRows{row_tiles_.span(), source_.starts, source_.synapses, moves_.span(), team,
                           first_row, cursors, synapses},
                  rows * team);
    queue_->wait();
  }

 private:
  const Queue& queue_;
  const RowSource& source_;
  Array<RowTile> row_tiles_;
  Array<MovedSlots> moves_;
};

// Calls walk(cursors, synapses) twice: to count each row's synapses, and then to place them.
template <class Walk>
StoredRows count_and_place(const Queue& queue, const RowOrder& order, SynapseFormat format, Walk walk) {
  StoredRows rows{queue.zeroed<uint64_t>(order.rows)};
  walk(rows.starts.span(), StoredSynapses{});
  allot(queue, rows, format);
  const Array<uint64_t> cursors(queue.device(), order.rows);
  queue->copy(cursors.address(), rows.starts.address(), cursors.bytes());
  walk(cursors.span(), rows.synapses.view());
  return rows;
}

}  // namespace

StoredRows draw_by_source(const BuildContext& context, const RowOrder& order, const BlockTables& tables,
                          Span<SourceTile> sources, SynapseFormat format) {
  const Queue& queue = context.queue;
  const Array<RowTile> row_tiles = queue.upload(order.row_tiles);
  StoredRows rows{queue.zeroed<uint64_t>(order.rows)};
  DrawRows walk{tables.view(), sources, row_tiles.span(), rows.starts.span()};
  queue.launch(walk, order.rows);
  allot(queue, rows, format);
  walk.synapses = rows.synapses.view();
  if (!walk.synapses.empty()) queue.launch(walk, uint64_t{order.rows} * kWarpThreads);
  queue->wait();
  return rows;
}

StoredRows draw_by_target(const BuildContext& context, const RowOrder& order, const RowPlan& plan,
                          SynapseFormat format) {
  const ColumnWalk columns(context, order, plan);
  return count_and_place(
      context.queue, order, format,
      [&](Span<uint64_t> cursors, const StoredSynapses& synapses) { columns.walk(cursors, synapses); });
}

StoredRows join_rows(const BuildContext& context, const RowOrder& order, std::span<const uint32_t> tiles,
                     std::span<const RowSource> sources, SynapseFormat format) {
  const Array<uint32_t> first_row = context.queue.upload(order.first_row);
  std::vector<CopyWalk> copies;
  for (const RowSource& source : sources) copies.emplace_back(context, source, tiles);
  return count_and_place(context.queue, order, format,
                         [&](Span<uint64_t> cursors, const StoredSynapses& synapses) {
                           for (const CopyWalk& copy : copies) copy.walk(first_row.span(), cursors, synapses);
                         });
}

}  // namespace spikehelm::cuda
