#include "engine/backends/cpu/wiring.h"

#include <numeric>

#include "engine/backends/cpu/row_builder.h"
#include "engine/base/clock.h"
#include "engine/model/distribution.h"

namespace spikehelm::cpu {

Wiring::Wiring(const Network& network, const Request& request, const std::stop_token& stop, BuildTimes& times)
    : level_(request.level), first_bundle_(network.model().populations.size() + 1) {
  Stopwatch watch;
  std::atomic<uint64_t> unwatched = 0;
  std::atomic<uint64_t>& drawn = request.drawn != nullptr ? *request.drawn : unwatched;
  std::vector<BundlePlan> plans = plan_bundles(network, request.tiles);
  bundles_.reserve(plans.size());
  for (BundlePlan& plan : plans) {
    if (stop.stop_requested()) return;
    ++first_bundle_[plan.source + 1];
    const Bundle* earlier =
        request.earlier != nullptr ? &request.earlier->bundles_[bundles_.size()] : nullptr;
    Bundle& bundle = bundles_.emplace_back(Bundle{std::move(plan)});
    const bool stored = bundle.plan.stored_at(level_);
    if (stored) {
      store(network, bundle, earlier, request.listed, stop, drawn);
    } else {
      keep_lengths(network, bundle);
      drawn += bundle.synapses;
    }
    index_bytes_ += sizeof bundle + bytes_of(bundle.plan.blocks) + bytes_of(bundle.drawn);
    uint32_t& longest = bundle.plan.form == RowForm::wide_events ? longest_wide_delay_
                        : stored && in_pieces(bundle.plan.form)  ? longest_piece_delay_
                                                                 : longest_event_delay_;
    for (const Block& block : bundle.plan.blocks) {
      longest = std::max(longest, network.projection(block.projection).longest_delay);
    }
    const double seconds = watch.lap();
    const double local = request.local_share != nullptr ? (*request.local_share)[bundle.plan.source] : 1;
    times.local_synapses_s += seconds * local;
    times.remote_synapses_s += seconds * (1 - local);
  }
  std::partial_sum(first_bundle_.begin(), first_bundle_.end(), first_bundle_.begin());
}

void Wiring::store(const Network& network, Bundle& bundle, const Bundle* earlier, ListedSynapses& listed,
                   const std::stop_token& stop, std::atomic<uint64_t>& drawn) {
  std::vector<RowIndex::SourceRow> rows;
  if (earlier != nullptr && earlier->rows != nullptr) {
    bundle.rows = earlier->rows;
    bundle.synapses = earlier->synapses;
    rows = earlier->index.rows();
  } else {
    BuiltRows built = build_rows(network, bundle.plan, listed, stop, drawn);
    bundle.rows = std::make_shared<const Buffer>(std::move(built.data));
    bundle.synapses = built.synapses;
    rows = std::move(built.rows);
  }
  bundle.index = RowIndex(bundle.plan.index_level(level_),
                          network.model().populations[bundle.plan.source].size, rows, bundle.rows->data());
  if (in_pieces(bundle.plan.form)) {
    bundle.weights =
        network.weights(network.projection(bundle.plan.blocks[0].projection).weights).values.data();
  }
  steps_per_piece_ = std::max(steps_per_piece_, bundle.plan.steps_per_piece);
  synapse_bytes_ += bundle.rows->size();
  index_bytes_ += bundle.index.bytes();
}

std::optional<uint16_t> Wiring::place_weights(const Network& network, uint32_t projection) {
  const Network::ProjectionFacts& facts = network.projection(projection);
  const size_t first =
      (std::ranges::find(drawn_tables_, facts.weights) - drawn_tables_.begin()) * size_t{kWeightQuantiles};
  if (facts.wide || first > UINT16_MAX) return std::nullopt;
  if (first == drawn_weights_.size()) {
    drawn_tables_.push_back(facts.weights);
    std::ranges::copy(network.weights(facts.weights).values, std::back_inserter(drawn_weights_));
    index_bytes_ += kWeightQuantiles * sizeof(int32_t);
  }
  return static_cast<uint16_t>(first);
}

void Wiring::keep_lengths(const Network& network, Bundle& bundle) {
  bundle.drawn.reserve(bundle.plan.blocks.size());
  for (const Block& block : bundle.plan.blocks) {
    bundle.drawn.push_back({RowDrawer(network, block.projection, block.tile), BlockDecoder(network, block),
                            place_weights(network, block.projection)});
  }
  bundle.lengths = LengthTable(network, bundle.plan);
  bundle.synapses = bundle.lengths.synapses();
  index_bytes_ += bundle.lengths.bytes();
}

}  // namespace spikehelm::cpu
