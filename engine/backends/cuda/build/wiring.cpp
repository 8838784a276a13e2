#include "engine/backends/cuda/build/wiring.h"

#include "engine/backends/cuda/build/stored_rows.h"

namespace spikehelm::cuda {
namespace {

// The rows of one kind into some tiles.
struct RowSet {
  RowSet(const BuildContext& context, std::span<const uint32_t> targets, RowKind of_kind)
      : tiles(targets),
        kind(of_kind),
        plan(plan_rows(context.network, tiles, kind)),
        format(choose_format(context.network, tiles, plan, context.settings.low_place_bits)) {}

  std::span<const uint32_t> tiles;
  RowKind kind;
  RowPlan plan;
  SynapseFormat format;
};

KnownLengths known_lengths(const Network& network, const Wiring* earlier) {
  if (earlier == nullptr || earlier->redrawn() == nullptr) return {};
  return {plan_rows(network, earlier->tiles(), RowKind::by_source), earlier->redrawn()->view().lengths};
}

StoredRows draw_rows(const BuildContext& context, const RowSet& set, const RowOrder& order,
                     Span<SourceTile> sources, const Wiring* earlier) {
  // The device places a row's synapses by their number, which leaves gaps in a part of a split tile.
  if (set.kind == RowKind::listed || context.settings.build_on_host || context.network.has_split_tiles())
    return copy_from_host(context, order, set.plan, set.format);
  if (set.kind == RowKind::by_target) return draw_by_target(context, order, set.plan, set.format);
  if (earlier != nullptr && earlier->redrawn() != nullptr && std::ranges::equal(earlier->tiles(), set.tiles))
    return draw_by_source(context, order, *earlier->redrawn(), sources, set.format);
  const BlockTables tables(context, set.plan, set.kind, known_lengths(context.network, earlier));
  return draw_by_source(context, order, tables, sources, set.format);
}

// A row spans all the rank's tiles, so that a spike has one long row and the index one entry for it. A move
// therefore makes new rows, but it draws only the synapses into the tiles that arrive.
StoredRows move_rows(const BuildContext& context, const RowSet& set, const RowOrder& order,
                     Span<SourceTile> sources, std::span<const uint32_t> earlier_tiles,
                     const Wiring::Stored& kept) {
  const Network& network = context.network;
  const TileChange change(earlier_tiles, set.tiles);
  if (plan_rows(network, change.staying, set.kind).empty())
    return draw_rows(context, set, order, sources, nullptr);
  std::vector<RowSource> parts;
  StoredRows drawn;
  if (const RowSet arriving(context, change.arriving, set.kind); !arriving.plan.empty()) {
    const RowOrder own_order(network, arriving.plan);
    drawn = draw_rows(context, arriving, own_order, sources, nullptr);
    parts.push_back({change.arriving, own_order, drawn.starts.span(), drawn.synapses.view()});
  }
  const Array<uint64_t> starts = kept.index.all_starts(context.queue);
  parts.push_back({earlier_tiles, RowOrder(network, plan_rows(network, earlier_tiles, set.kind)),
                   starts.span(), kept.synapses->view()});
  return join_rows(context, order, set.tiles, parts, set.format);
}

}  // namespace

Wiring::Wiring(const BuildContext& context, std::span<const uint32_t> tiles, Span<SourceTile> sources,
               MemoryLevel level, const Wiring* earlier)
    : tiles_(tiles.begin(), tiles.end()), level_(level) {
  for (const RowKind kind : kRowKinds) {
    const RowSet set(context, tiles, kind);
    if (set.plan.empty() || context.stop.stop_requested()) continue;
    if (level == MemoryLevel::procedural && kind == RowKind::by_source) {
      redrawn_ =
          std::make_unique<BlockTables>(context, set.plan, kind, known_lengths(context.network, earlier));
      continue;
    }
    const RowOrder order(context.network, set.plan);
    Array<uint64_t> starts;
    std::shared_ptr<const SynapseArrays> synapses;
    const Stored* kept = earlier != nullptr ? earlier->find(kind) : nullptr;
    if (kept != nullptr && earlier->tiles_ == tiles_) {
      starts = kept->index.all_starts(context.queue);
      synapses = kept->synapses;
    } else {
      StoredRows rows = kept != nullptr ? move_rows(context, set, order, sources, earlier->tiles_, *kept)
                                        : draw_rows(context, set, order, sources, earlier);
      starts = std::move(rows.starts);
      synapses = std::make_shared<SynapseArrays>(std::move(rows.synapses));
    }
    stored_.push_back({kind, synapses, RowIndex(context, order, tiles, std::move(starts), level),
                       static_cast<double>(synapses->size()) / order.rows});
  }
}

const Wiring::Stored* Wiring::find(RowKind kind) const {
  const auto found = std::ranges::find(stored_, kind, &Stored::kind);
  return found != stored_.end() ? &*found : nullptr;
}

uint64_t Wiring::synapses() const {
  uint64_t count = redrawn_ ? redrawn_->synapses() : 0;
  for (const Stored& set : stored_) count += set.synapses->size();
  return count;
}

void Wiring::add_bytes(Footprint& held) const {
  if (redrawn_) held.device.index += redrawn_->bytes();
  for (const Stored& set : stored_) {
    held.device.synapses += set.synapses->bytes();
    held.device.index += set.index.device_bytes();
    held.host.index += set.index.host_bytes();
  }
}

}  // namespace spikehelm::cuda
