#include <bit>

#include "engine/backends/cuda/build/stored_rows.h"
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
  const Queue& queue = context.queue;
  const ColumnWalk columns(context, order, plan);
  StoredRows rows{queue.zeroed<uint64_t>(order.rows)};
  columns.walk(rows.starts.span(), {});
  allot(queue, rows, format);
  const Array<uint64_t> cursors(queue.device(), order.rows);
  queue->copy(cursors.address(), rows.starts.address(), cursors.bytes());
  columns.walk(cursors.span(), rows.synapses.view());
  return rows;
}

}  // namespace spikehelm::cuda
