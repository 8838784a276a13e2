#include "engine/backends/cuda/build/wiring.h"

#include "engine/backends/cuda/build/stored_rows.h"

namespace spikehelm::cuda {
namespace {

StoredRows make_rows(const BuildContext& context, const RowOrder& order, const RowPlan& plan, RowKind kind,
                     Span<SourceTile> sources, SynapseFormat format, const BlockTables* lent) {
  if (kind == RowKind::listed || context.settings.build_on_host)
    return copy_from_host(context, order, plan, format);
  if (kind == RowKind::by_target) return draw_by_target(context, order, plan, format);
  if (lent != nullptr) return draw_by_source(context, order, *lent, sources, format);
  return draw_by_source(context, order, BlockTables(context, plan, kind), sources, format);
}

}  // namespace

Wiring::Wiring(const BuildContext& context, std::span<const uint32_t> tiles, Span<SourceTile> sources,
               MemoryLevel level, const Wiring* earlier)
    : level_(level) {
  for (const RowKind kind : kRowKinds) {
    const RowPlan plan = plan_rows(context.network, tiles, kind);
    if (plan.empty() || context.stop.stop_requested()) continue;
    if (level == MemoryLevel::procedural && kind == RowKind::by_source) {
      redrawn_ = std::make_unique<BlockTables>(context, plan, kind);
      continue;
    }
    const RowOrder order(context.network, plan);
    Array<uint64_t> starts;
    std::shared_ptr<const SynapseArrays> synapses;
    if (const Stored* kept = earlier != nullptr ? earlier->find(kind) : nullptr) {
      starts = kept->index.all_starts(context.queue);
      synapses = kept->synapses;
    } else {
      StoredRows rows =
          make_rows(context, order, plan, kind, sources,
                    choose_format(context.network, tiles, plan, context.settings.low_place_bits),
                    earlier != nullptr ? earlier->redrawn() : nullptr);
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
