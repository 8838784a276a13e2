#include "engine/network/synapse_tables.h"

#include <algorithm>
#include <cmath>

#include "engine/kernel/row_draw.h"
#include "engine/model/counts.h"
#include "engine/model/distribution.h"

namespace spikehelm {
namespace {

static_assert(kWeightQuantiles == 1U << kernel::kWeightCodeBits &&
              kDelayQuantiles == 1U << kernel::kDelayCodeBits);

// The most that one neuron can receive in one step.
struct InputBound {
  double positive = 0, negative = 0, largest_weight = 0;

  void add(Range weights, double count) {
    positive += std::max(weights.high, 0.0) * count;
    negative -= std::min(weights.low, 0.0) * count;
    largest_weight = std::max({largest_weight, weights.high, -weights.low});
  }
};

double most_repeats(const Population& source) {
  size_t most = 1;
  size_t run = 1;
  for (size_t i = 1; i < source.input_spikes.size(); ++i) {
    run = source.input_spikes[i] == source.input_spikes[i - 1] ? run + 1 : 1;
    most = std::max(most, run);
  }
  return static_cast<double>(most);
}

// A drawn in-degree exceeds this with a probability below 1e-20.
double indegree_bound(const Model& model, const Projection& projection) {
  const double mean =
      static_cast<double>(synapse_count(model, projection)) / model.populations[projection.target].size;
  return mean + 10 * std::sqrt(mean) + 40;
}

void add_listed(InputBound& bound, const Projection& projection, uint32_t targets, double repeats) {
  std::vector<InputBound> each(targets);
  for (const ListedSynapse& synapse : *projection.listed) {
    each[synapse.target].add({synapse.weight, synapse.weight}, repeats);
  }
  bound.positive += std::ranges::max(each, {}, &InputBound::positive).positive;
  bound.negative += std::ranges::max(each, {}, &InputBound::negative).negative;
  bound.largest_weight =
      std::max(bound.largest_weight, std::ranges::max(each, {}, &InputBound::largest_weight).largest_weight);
}

}  // namespace

std::vector<double> choose_weight_units(const Model& model) {
  std::vector<double> repeats(model.populations.size());
  std::ranges::transform(model.populations, repeats.begin(), most_repeats);
  std::vector<InputBound> bounds(model.populations.size());
  for (const Projection& projection : model.projections) {
    const uint32_t targets = model.populations[projection.target].size;
    if (targets == 0) continue;
    if (projection.rule == Rule::from_file) {
      add_listed(bounds[projection.target], projection, targets, repeats[projection.source]);
    } else {
      bounds[projection.target].add(weight_range(projection.weight),
                                    indegree_bound(model, projection) * repeats[projection.source]);
    }
  }

  std::vector<double> units;
  for (const InputBound& bound : bounds) {
    // Rounding at most doubles a weight, so half of the range is kept free.
    const double finest = std::max({std::ldexp(std::max(bound.positive, bound.negative), -30),
                                    std::ldexp(bound.largest_weight, 2 - kWeightBits), 0x1p-60});
    int exponent = 0;
    std::frexp(finest, &exponent);
    units.push_back(std::ldexp(1.0, exponent));
  }
  // Alike populations share a unit, and so their weight tables, which lets their rows be merged.
  const double coarsest = units.empty() ? 0 : std::ranges::max(units);
  for (double& unit : units) {
    if (unit * 8 >= coarsest) unit = coarsest;
  }
  return units;
}

int32_t to_units(double weight, double unit) { return static_cast<int32_t>(std::llround(weight / unit)); }

WeightTable make_weight_table(const SynapseValue& weight, double unit) {
  const auto* drawn = std::get_if<Distribution>(&weight);
  WeightTable table;
  for (const double value : drawn != nullptr ? weight_quantiles(*drawn)
                                             : std::vector(kWeightQuantiles, std::get<double>(weight))) {
    table.values.push_back(to_units(value, unit));
  }
  std::ranges::sort(table.values);
  table.negative = std::ranges::count_if(table.values, [](int32_t value) { return value < 0; });
  return table;
}

DelayTable make_delay_table(const SynapseValue& delay_ms, double dt_ms, uint32_t lag) {
  const auto steps = [&](double ms) { return static_cast<uint32_t>(to_steps(ms, dt_ms)) + lag; };
  const auto* drawn = std::get_if<Distribution>(&delay_ms);
  if (drawn == nullptr) return {{steps(std::get<double>(delay_ms))}};

  DelayTable table;
  table.steps.reserve(kDelayQuantiles);
  for (const double ms : delay_quantiles(*drawn)) table.steps.push_back(steps(ms));
  return table;
}

}  // namespace spikehelm
