#include "engine/network/synapse_tables.h"

#include <algorithm>
#include <cmath>

#include "engine/kernel/row_draw.h"
#include "engine/kernel/wide_weight.h"
#include "engine/model/distribution.h"

namespace spikehelm {
namespace {

static_assert(kWeightQuantiles == 1U << kernel::kWeightCodeBits &&
              kDelayQuantiles == 1U << kernel::kDelayCodeBits);

std::vector<double> weight_curve(const Distribution& distribution) {
  const Quantiles quantiles(distribution);
  std::vector<double> curve(2 * size_t{kernel::kCurveHalf});
  for (uint32_t node = 0; node < kernel::kCurveHalf; ++node) {
    curve[node] = quantiles(kernel::share_beyond(node));
    curve[kernel::kCurveHalf + node] = quantiles(1 - kernel::share_beyond(node));
  }
  return curve;
}

std::vector<double> weights_of(const SynapseValue& weight, bool wide) {
  if (const auto* drawn = std::get_if<Distribution>(&weight))
    return wide ? weight_curve(*drawn) : weight_quantiles(*drawn);
  return std::vector(wide ? 2 * kernel::kCurveHalf : kWeightQuantiles, std::get<double>(weight));
}

}  // namespace

uint32_t delay_steps(double delay_ms, double dt_ms, uint32_t lag) {
  return static_cast<uint32_t>(nearest_steps(delay_ms, dt_ms)) + lag;
}

int32_t encode_weight(double weight, double unit, bool wide) {
  const double units = std::round(weight / unit);
  return wide ? std::bit_cast<int32_t>(static_cast<float>(units)) : static_cast<int32_t>(units);
}

WeightTable make_weight_table(const Projection& projection, double unit, bool wide) {
  WeightTable table;
  const std::vector<double> weights = weights_of(projection.weight, wide);
  table.values.reserve(weights.size());
  for (const double value : weights)
    table.values.push_back(encode_weight(value * projection.weight_scale, unit, wide));
  if (wide) return table;
  std::ranges::sort(table.values);
  table.negative = std::ranges::count_if(table.values, [](int32_t value) { return value < 0; });
  return table;
}

DelayTable make_delay_table(const SynapseValue& delay_ms, double dt_ms, uint32_t lag) {
  const auto steps = [&](double ms) { return delay_steps(ms, dt_ms, lag); };
  const auto* drawn = std::get_if<Distribution>(&delay_ms);
  if (drawn == nullptr) return {{steps(std::get<double>(delay_ms))}};

  DelayTable table;
  table.steps.reserve(kDelayQuantiles);
  for (const double ms : delay_quantiles(*drawn)) table.steps.push_back(steps(ms));
  return table;
}

}  // namespace spikehelm
