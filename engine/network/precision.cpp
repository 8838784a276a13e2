#include "engine/network/precision.h"

#include <algorithm>
#include <cmath>

#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/network/sensitivity.h"

namespace spikehelm {
namespace {

// The share of a weight that rounding may change. The finer one is for neurons that are expected to follow
// another simulator spike for spike: those with a fine step and no noise.
constexpr double kRounding = 0x1p-13, kFineRounding = 0x1p-24;

// Effects of one weight, as shares of the distance to threshold.
constexpr double kLarge = 1.0 / 8;
constexpr double kTooSmallForSingle = 0x1p-16;

constexpr double kLeastKeptVariance = 0.99;

// A tail that the slices cut off matters only if it reaches further than the drive's noise does, in
// deviations.
constexpr double kReachOfNoise = 3;

// The most that one neuron can receive in one step.
struct InputBound {
  double positive = 0, negative = 0, largest_weight = 0;

  void add(Range weights, double count) {
    positive += std::max(weights.high, 0.0) * count;
    negative -= std::min(weights.low, 0.0) * count;
    largest_weight = std::max({largest_weight, weights.high, -weights.low});
  }

  // Rounding at most doubles a weight, so half of the range is kept free.
  double unit(int sum_bits, int weight_bits) const {
    const double finest =
        std::max({std::ldexp(std::max(positive, negative), 2 - sum_bits),
                  std::ldexp(largest_weight, 2 - weight_bits), std::ldexp(1.0, -sum_bits - 28)});
    int exponent = 0;
    std::frexp(finest, &exponent);
    return std::ldexp(1.0, exponent);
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

bool is_drawn(const Projection& projection) {
  if (projection.rule == Rule::from_file) return false;
  const Range weights = weight_range(projection);
  return weights.low != weights.high;
}

// Whether a table of slice means would lose a tail or a variance that matters.
bool needs_tails(const Projection& projection, const Sensitivity& target) {
  if (!is_drawn(projection)) return false;
  const auto& distribution = std::get<Distribution>(projection.weight);
  // The other kinds always keep more.
  if (distribution.kind == Distribution::Kind::lognormal &&
      variance_kept_by_slices(distribution) < kLeastKeptVariance)
    return true;
  const Range whole = whole_weight_range(projection), table = weight_range(projection);
  const double lowest = target.effect_of(whole.low), highest = target.effect_of(whole.high);
  const double cut = std::max(std::abs(lowest - target.effect_of(table.low)),
                              std::abs(highest - target.effect_of(table.high)));
  return std::max(lowest, highest) > kLarge && cut * target.distance_mv > kReachOfNoise * target.noise_mv;
}

// The size of an ordinary one of a projection's weights, with its sign.
double typical_weight(const Projection& projection) {
  if (projection.rule == Rule::from_file) {
    double sum = 0;
    for (const ListedSynapse& synapse : *projection.listed) sum += std::abs(synapse.weight);
    return sum / static_cast<double>(projection.listed->size());
  }
  const auto* drawn = std::get_if<Distribution>(&projection.weight);
  if (drawn == nullptr) return std::get<double>(projection.weight) * projection.weight_scale;
  const Quantiles quantiles(*drawn);
  const double lower = quantiles(0.25), upper = quantiles(0.75);
  return (std::abs(lower) > std::abs(upper) ? lower : upper) * projection.weight_scale;
}

class Chooser {
 public:
  explicit Chooser(const Model& model) : model_(model) {
    for (const Population& population : model.populations) {
      targets_.emplace_back(population, model.dt_ms);
      repeats_.push_back(most_repeats(population));
      chosen_.populations.push_back({targets_.back().loses_increments});
    }
    chosen_.wide.resize(model.projections.size());
  }

  Precision choose() && {
    for_each_connected([&](size_t p, const Projection& projection) {
      chosen_.wide[p] = needs_tails(projection, targets_[projection.target]);
    });
    choose_weight_units();
    for_each_connected([&](size_t p, const Projection& projection) {
      const Sensitivity& target = targets_[projection.target];
      PopulationPrecision& precision = chosen_.populations[projection.target];
      const double tolerance = target.loses_increments && !target.noisy ? kFineRounding : kRounding;
      if (!chosen_.wide[p]) chosen_.wide[p] = !rounds_well(projection, precision.weight_unit, tolerance);
      const double effect = target.effect_of(typical_weight(projection));
      if (chosen_.wide[p] || (effect > 0 && effect < kTooSmallForSingle)) precision.doubles = true;
    });
    choose_wide_units();
    return std::move(chosen_);
  }

 private:
  template <class Use>
  void for_each_connected(Use use) const {
    for (size_t p = 0; p < model_.projections.size(); ++p) {
      const Projection& projection = model_.projections[p];
      const bool may_connect = projection.rule == Rule::pairwise_bernoulli
                                   ? projection.probability > 0 && pair_count(model_, projection) > 0
                                   : synapse_count(model_, projection) > 0;
      if (may_connect) use(p, projection);
    }
  }

  std::vector<InputBound> bounds(bool wide) const {
    std::vector<InputBound> all(model_.populations.size());
    for (size_t p = 0; p < model_.projections.size(); ++p) {
      const Projection& projection = model_.projections[p];
      const uint32_t targets = model_.populations[projection.target].size;
      if (targets == 0 || chosen_.wide[p] != wide) continue;
      if (projection.rule == Rule::from_file) {
        add_listed(all[projection.target], projection, targets, repeats_[projection.source]);
      } else {
        all[projection.target].add(wide ? whole_weight_range(projection) : weight_range(projection),
                                   indegree_bound(model_, projection) * repeats_[projection.source]);
      }
    }
    return all;
  }

  void choose_weight_units() {
    std::vector<double> units;
    for (const InputBound& bound : bounds(false)) units.push_back(bound.unit(32, kWeightBits));
    // Alike populations share a unit, and so their weight tables, which lets their rows be merged.
    const double coarsest = units.empty() ? 0 : std::ranges::max(units);
    for (size_t p = 0; p < units.size(); ++p)
      chosen_.populations[p].weight_unit = units[p] * 8 >= coarsest ? coarsest : units[p];
  }

  void choose_wide_units() {
    const std::vector<InputBound> wide = bounds(true);
    for_each_connected([&](size_t p, const Projection& projection) {
      if (!chosen_.wide[p]) return;
      const InputBound& bound = wide[projection.target];
      const double unit = chosen_.populations[projection.target].wide_unit = bound.unit(64, 64);
      if (rounds_well(projection, unit, kRounding)) return;
      refuse(
          "projection {} from {} to {}: its weights are too small to be added up beside weights of up to "
          "{:g} "
          "onto the same neurons; give their distribution a max, or bring the weights closer together",
          p + 1, in_quotes(model_.populations[projection.source].name),
          in_quotes(model_.populations[projection.target].name), bound.largest_weight);
    });
  }

  // A weight may be rounded by `tolerance` of itself. Those of a list that are rounded by more may together
  // move a neuron by that share of its distance to threshold, if their sources fire in every step.
  bool rounds_well(const Projection& projection, double unit, double tolerance) const {
    const auto error = [&](double weight) { return std::abs(weight - std::round(weight / unit) * unit); };
    if (projection.rule != Rule::from_file) {
      const double weight = typical_weight(projection);
      // Drawn weights are rounded up and down alike, and no other simulator draws the same.
      return is_drawn(projection) ? unit / 4 <= kRounding * std::abs(weight)
                                  : error(weight) <= tolerance * std::abs(weight);
    }
    const Sensitivity& target = targets_[projection.target];
    std::vector<double> lost(model_.populations[projection.target].size);
    for (const ListedSynapse& synapse : *projection.listed) {
      if (const double off = error(synapse.weight); off > tolerance * std::abs(synapse.weight))
        lost[synapse.target] += target.effect_of(std::copysign(off, synapse.weight));
    }
    return std::ranges::max(lost) * std::max(target.memory_steps, 1.0) * repeats_[projection.source] <=
           tolerance;
  }

  const Model& model_;
  std::vector<Sensitivity> targets_;
  std::vector<double> repeats_;
  Precision chosen_;
};

}  // namespace

Precision choose_precision(const Model& model) { return Chooser(model).choose(); }

}  // namespace spikehelm
