#include "engine/backends/cpu/weight_scaling.h"

#include "engine/model/distribution.h"

namespace spikehelm::cpu {

WeightScaling::WeightScaling(const Network& network, const Wiring& wiring, std::span<const uint32_t> tiles) {
  const auto population_of = [&](uint32_t tile) { return network.tiles()[tile].population; };
  if (std::ranges::all_of(tiles,
                          [&](uint32_t t) { return network.population(population_of(t)).factors.empty(); }))
    return;
  std::vector<uint32_t> targets;
  for (const uint32_t tile : tiles) {
    if (sum_count(network, tile) == 0) continue;
    if (targets.empty() || targets.back() != population_of(tile)) targets.push_back(population_of(tile));
    target_of_slots_.resize(target_of_slots_.size() + sum_count(network, tile) / kernel::kBatchLanes,
                            targets.size() - 1);
  }
  const std::vector<uint16_t> of_one_step = target_of_slots_;
  for (uint32_t step = 1; step < wiring.steps_per_piece(); ++step)
    target_of_slots_.insert(target_of_slots_.end(), of_one_step.begin(), of_one_step.end());
  for (const Bundle& bundle : wiring.bundles()) lookups_.push_back(add_bundle(network, bundle, targets));
}

WeightScaling::Lookup WeightScaling::add_bundle(const Network& network, const Bundle& bundle,
                                                std::span<const uint32_t> targets) {
  const auto factor_into = [&](uint32_t target) {
    return network.population(target).factor(bundle.plan.source, bundle.plan.form == RowForm::wide_events);
  };
  const auto factor_of = [&](const Block& block) {
    return factor_into(network.tiles()[block.tile].population);
  };
  const double first = factor_of(bundle.plan.blocks[0]);
  Lookup lookup{target_of_slots_.data()};
  lookup.alike =
      std::ranges::all_of(bundle.plan.blocks, [&](const Block& each) { return factor_of(each) == first; });
  if (lookup.alike && first == 1) return {.tables = bundle.weights};

  std::vector<double>& factors = factors_.emplace_back();
  for (const uint32_t target : targets) factors.push_back(factor_into(target));
  lookup.factors = factors.data();
  if (bundle.weights == nullptr) return lookup;
  std::vector<int32_t>& tables = tables_.emplace_back();
  for (const double factor : lookup.alike ? std::span(&first, 1) : std::span<const double>(factors)) {
    for (const int32_t weight : std::span(bundle.weights, kWeightQuantiles))
      tables.push_back(kernel::scaled_weight(weight, factor, false));
  }
  lookup.tables = tables.data();
  return lookup;
}

uint64_t WeightScaling::bytes() const {
  uint64_t total = bytes_of(target_of_slots_) + bytes_of(lookups_);
  for (const std::vector<double>& each : factors_) total += bytes_of(each);
  for (const std::vector<int32_t>& each : tables_) total += bytes_of(each);
  return total;
}

}  // namespace spikehelm::cpu
