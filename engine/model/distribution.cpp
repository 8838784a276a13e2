#include "engine/model/distribution.h"

#include <algorithm>

#include "engine/kernel/portable_math.h"
#include "engine/model/spatial_rule.h"

namespace spikehelm {
namespace {

using Kind = Distribution::Kind;

// Subtracts within the nearer tail, where the shares are small and keep their digits.
double normal_share(double from, double to) {
  return from > 0 ? normal_cdf(-from) - normal_cdf(-to) : normal_cdf(to) - normal_cdf(from);
}

double weight_at(const Quantiles& quantiles, uint32_t index) {
  return quantiles.mean_between(static_cast<double>(index) / kWeightQuantiles,
                                (index + 1.0) / kWeightQuantiles);
}

double delay_at(const Quantiles& quantiles, uint32_t index) {
  return quantiles((index + 0.5) / kDelayQuantiles);
}

double neuron_value_at(const Quantiles& quantiles, uint32_t word) {
  return quantiles(uniform_from_word(word));
}

using ValueAt = double (*)(const Quantiles&, uint32_t);

std::vector<double> table(const Distribution& distribution, ValueAt value_at, uint32_t size) {
  const Quantiles quantiles(distribution);
  std::vector<double> values(size);
  for (uint32_t i = 0; i < size; ++i) values[i] = value_at(quantiles, i);
  return values;
}

template <class Value>
Range range_of(const Value& value, ValueAt value_at, uint32_t last) {
  if (const auto* constant = std::get_if<double>(&value)) return {*constant, *constant};
  const Quantiles quantiles(std::get<Distribution>(value));
  return {value_at(quantiles, 0), value_at(quantiles, last)};
}

Range scaled(Range range, double factor) {
  return factor < 0 ? Range{range.high * factor, range.low * factor}
                    : Range{range.low * factor, range.high * factor};
}

}  // namespace

Quantiles::Quantiles(const Distribution& distribution) : distribution_(distribution) {
  if (distribution.kind == Kind::uniform) return;
  double low = distribution.min, high = distribution.max;
  if (distribution.kind == Kind::lognormal) {
    low = portable_log(std::max(low, 0.0));
    high = portable_log(std::max(high, 0.0));
  }
  if (distribution.std == 0) {
    kept_ = low <= distribution.mean && distribution.mean <= high ? 1 : 0;
    return;
  }
  low = (low - distribution.mean) / distribution.std;
  high = (high - distribution.mean) / distribution.std;
  below_ = normal_cdf(low);
  above_ = normal_cdf(-high);
  kept_ = normal_share(low, high);
}

double Quantiles::standard_score(double p) const {
  if (distribution_.std == 0) return 0;
  const double lower = below_ + p * kept_, upper = above_ + (1 - p) * kept_;
  return lower <= upper ? normal_quantile(lower) : -normal_quantile(upper);
}

double Quantiles::value_at(double score) const {
  const double normal = distribution_.mean + distribution_.std * score;
  const double value = distribution_.kind == Kind::lognormal ? portable_exp(normal) : normal;
  return std::min(std::max(value, distribution_.min), distribution_.max);  // only undoes rounding
}

double Quantiles::operator()(double p) const {
  if (distribution_.kind != Kind::uniform) return value_at(standard_score(p));
  return std::min(distribution_.min + p * (distribution_.max - distribution_.min), distribution_.max);
}

double Quantiles::mean_between(double from, double to) const {
  const double median = (*this)((from + to) / 2), spread = distribution_.std;
  if (distribution_.kind == Kind::uniform || spread == 0) return median;
  const double low = standard_score(from), high = standard_score(to), share = (to - from) * kept_;
  const double mean = distribution_.kind == Kind::normal
                          ? distribution_.mean + spread * (normal_density(low) - normal_density(high)) / share
                          : portable_exp(distribution_.mean + spread * spread / 2) *
                                (normal_share(low - spread, high - spread) / share);
  // In a very thin slice the differences lose their digits, and the median is as good as the mean.
  const bool reliable = high - low > 1e-5 && mean > value_at(low) && mean < value_at(high);
  return reliable ? mean : median;
}

double quantile(const Distribution& distribution, double p) { return Quantiles(distribution)(p); }

std::vector<double> weight_quantiles(const Distribution& distribution) {
  return table(distribution, weight_at, kWeightQuantiles);
}

double variance_kept_by_slices(const Distribution& distribution) {
  const Quantiles quantiles(distribution);
  const double mean = quantiles.mean_between(0, 1);
  const auto spread = [&](double from, double to) {
    const double deviation = quantiles.mean_between(from, to) - mean;
    return (to - from) * deviation * deviation;
  };
  double kept = 0, all = 0;
  for (uint32_t i = 0; i < kWeightQuantiles; ++i)
    kept += spread(static_cast<double>(i) / kWeightQuantiles, (i + 1.0) / kWeightQuantiles);
  // The whole variance comes from slices that get thinner towards both ends.
  for (double inner = 0.5; inner > 0x1p-33; inner *= 0.97) {
    const double outer = inner * 0.97;
    all += spread(outer, inner) + spread(1 - inner, 1 - outer);
  }
  return all > 0 ? kept / all : 1;
}

std::vector<double> delay_quantiles(const Distribution& distribution) {
  return table(distribution, delay_at, kDelayQuantiles);
}

Range delay_range(const SynapseValue& delay_ms) { return range_of(delay_ms, delay_at, kDelayQuantiles - 1); }
Range weight_range(const SynapseValue& weight) { return range_of(weight, weight_at, kWeightQuantiles - 1); }

Range value_range(const NeuronValue& value) {
  const auto* list = std::get_if<std::vector<double>>(&value);
  if (list == nullptr) return range_of(value, neuron_value_at, UINT32_MAX);
  if (list->empty()) return {};
  const auto [low, high] = std::minmax_element(list->begin(), list->end());
  return {*low, *high};
}

Range weight_range(const Projection& projection) {
  if (const DistanceFunction* function = weight_function(projection))
    return scaled(function->over(projection.spatial->distances), projection.weight_scale);
  return scaled(weight_range(projection.weight), projection.weight_scale);
}

Range whole_weight_range(const Projection& projection) {
  if (weight_function(projection) != nullptr) return weight_range(projection);
  return scaled(range_of(projection.weight, neuron_value_at, UINT32_MAX), projection.weight_scale);
}

}  // namespace spikehelm
