#include "engine/network/precision.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "engine/model/counts.h"
#include "engine/model/distribution.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/model/synapse_list.h"
#include "engine/network/parrots.h"
#include "engine/network/space.h"

namespace spikehelm {
namespace {

using dynamics::Sensitivity;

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

// Weights this many times another projection's are what makes the unit too coarse for that one.
constexpr double kOutsized = 64;

InputBound drawn_bound(Range weights, double count) {
  return {std::max(weights.high, 0.0) * count, -std::min(weights.low, 0.0) * count,
          std::max(weights.high, -weights.low)};
}

InputBound listed_bound(const SynapseList& list, double repeats) {
  // Scaling each weight rounds differently from scaling their sum, and released digests depend on it.
  SynapseList::Builder scaled;
  if (repeats != 1) {
    list.for_each([&](const ListedSynapse& synapse) {
      scaled.add({synapse.source, synapse.target, synapse.weight * repeats});
    });
  }
  const ListSummary& sums = repeats != 1 ? scaled.summary() : list.summary();
  return {sums.most_excitation, sums.most_inhibition, list.summary().magnitudes.high};
}

// What the choice needs to know of a projection's weights.
struct Weights {
  double typical = 0;  // with its sign, unless they are listed
  Range sliced, whole;
  bool loses_variance = false;  // in slices

  bool drawn() const { return sliced.low != sliced.high; }
};

Weights describe_unlisted(const Projection& projection) {
  Weights weights{0, weight_range(projection), whole_weight_range(projection)};
  weights.typical = weights.sliced.low;
  if (!weights.drawn()) return weights;
  const auto& distribution = std::get<Distribution>(projection.weight);
  const double lower = quantile(distribution, 0.25), upper = quantile(distribution, 0.75);
  weights.typical = (std::abs(lower) > std::abs(upper) ? lower : upper) * projection.weight_scale;
  // The other kinds always keep more.
  weights.loses_variance = distribution.kind == Distribution::Kind::lognormal &&
                           variance_kept_by_slices(distribution) < kLeastKeptVariance;
  return weights;
}

// The sample behind the mean can miss all the weights that are not tiny.
Weights describe_by_distance(const Projection& projection, const Space::Expected& expected) {
  const Range range = weight_range(projection);
  const double typical = std::max(expected.mean_magnitude, 0x1p-16 * std::max(range.high, -range.low));
  return {range.high > 0 && expected.mean_weight >= 0 ? typical : -typical, range, range};
}

// Whether a table of slice means would lose a tail or a variance that matters.
bool needs_tails(const Weights& weights, const Sensitivity& target) {
  if (!weights.drawn()) return false;
  const double lowest = target.effect_of(weights.whole.low), highest = target.effect_of(weights.whole.high);
  const double cut = std::max(std::abs(lowest - target.effect_of(weights.sliced.low)),
                              std::abs(highest - target.effect_of(weights.sliced.high)));
  return weights.loses_variance ||
         (std::max(lowest, highest) > kLarge && cut * target.distance_mv > kReachOfNoise * target.noise_mv);
}

bool is_drawn(const Model& model, const Projection& projection) {
  if (projection.spatial && projection.spatial->probability) return true;
  if (projection.rule == Rule::pairwise_bernoulli)
    return projection.probability > 0 && projection.probability < 1;
  return projection.count > 0 && model.populations[projection.source].size > 1;
}

class Chooser {
 public:
  Chooser(const Model& model, const Space* space)
      : model_(model), space_(space), repeats_(count_repeats(model, [&](const Projection& each) {
          return largest_indegree(&each - model.projections.data());
        })) {
    std::vector<bool> drawn(model.populations.size());
    for (const Projection& projection : model.projections) {
      if (is_drawn(model, projection)) drawn[projection.target] = true;
    }
    for (const Population& population : model.populations) {
      targets_.push_back(sensitivity_of(population, model.dt_ms, drawn[targets_.size()]));
      chosen_.populations.push_back(
          {.doubles = targets_.back().loses_increments, .most_repeats = repeats_[targets_.size() - 1]});
    }
    std::map<std::pair<SynapseValue, double>, Weights> known;  // many projections share a distribution
    for (const Projection& projection : model.projections) {
      if (carries_counts(model, projection)) {
        weights_.push_back({1, {1, 1}, {1, 1}});
        continue;
      }
      if (projection.rule == Rule::from_file) {
        const ListSummary& list = projection.listed->summary();
        weights_.push_back({list.total_magnitude / std::max(static_cast<double>(list.count), 1.0)});
        continue;
      }
      if (const Space::Expected* spatial = expected(weights_.size());
          spatial != nullptr && projection.spatial->weight) {
        weights_.push_back(describe_by_distance(projection, *spatial));
        continue;
      }
      const auto [entry, is_new] = known.try_emplace({projection.weight, projection.weight_scale});
      if (is_new) entry->second = describe_unlisted(projection);
      weights_.push_back(entry->second);
    }
    chosen_.wide.resize(model.projections.size());
    chosen_.inputs.resize(model.projections.size());
  }

  Precision choose() && {
    // A plastic weight can take any value, however small. Wide and ordinary weights are drawn differently, so
    // the rest of the model may not choose between them for a projection that has its own seed.
    for_each_connected([&](size_t p, uint32_t target) {
      const Projection& projection = model_.projections[p];
      chosen_.wide[p] = projection.synapse->plastic() || (projection.seed && weights_[p].drawn()) ||
                        needs_tails(weights_[p], targets_[target]);
    });
    choose_weight_units();
    if (widen_outsized()) choose_weight_units();
    for_each_connected([&](size_t p, uint32_t target) {
      if (is_rounded_badly(p)) chosen_.wide[p] = true;
      settle_tie(targets_[target].effect_of(weights_[p].typical), kTooSmallForSingle, {p});
      const double effect = targets_[target].effect_of(weights_[p].typical);
      if (chosen_.wide[p] || (effect > 0 && effect < kTooSmallForSingle))
        chosen_.populations[target].doubles = true;
    });
    choose_wide_units();
    for (size_t p = 0; p < weights_.size(); ++p) chosen_.inputs[p].typical_weight = weights_[p].typical;
    return std::move(chosen_);
  }

 private:
  const Space::Expected* expected(size_t p) const {
    return space_ != nullptr ? space_->expected(p) : nullptr;
  }

  uint64_t synapses(size_t p) const {
    if (expected(p) != nullptr) return static_cast<uint64_t>(std::ceil(expected(p)->synapses));
    return synapse_count(model_, model_.projections[p]);
  }

  // A drawn in-degree exceeds this with a probability below 1e-20.
  double indegree_bound(size_t p) const {
    const double mean = expected(p) != nullptr ? expected(p)->largest_indegree
                                               : static_cast<double>(synapses(p)) /
                                                     model_.populations[model_.projections[p].target].size;
    return mean + 10 * std::sqrt(mean) + 40;
  }

  double largest_indegree(size_t p) const {
    const Projection& projection = model_.projections[p];
    if (projection.rule != Rule::from_file) return indegree_bound(p);
    std::vector<double> counts(model_.populations[projection.target].size);
    projection.listed->for_each([&](const ListedSynapse& synapse) { ++counts[synapse.target]; });
    return std::ranges::max(counts);
  }

  // Calls use(projection, its target) for those that can have a synapse.
  template <class Use>
  void for_each_connected(Use use) const {
    for (size_t p = 0; p < model_.projections.size(); ++p) {
      const Projection& projection = model_.projections[p];
      const bool may_connect = projection.rule == Rule::pairwise_bernoulli && expected(p) == nullptr
                                   ? projection.probability > 0 && pair_count(model_, projection) > 0
                                   : synapses(p) > 0;
      if (may_connect) use(p, projection.target);
    }
  }

  // Released digests depend on a list's mean weight being added up share by share. That takes another pass
  // and changes only the last bits, so it is done only where `a` and `b` are too close to compare without it.
  void settle_tie(double a, double b, std::initializer_list<size_t> involved) {
    if (std::abs(a - b) >= 1e-6 * b) return;
    for (const size_t p : involved) {
      if (model_.projections[p].rule != Rule::from_file) continue;
      const SynapseList& list = *model_.projections[p].listed;
      weights_[p].typical = 0;
      list.for_each([&](const ListedSynapse& synapse) {
        weights_[p].typical += std::abs(synapse.weight) / static_cast<double>(list.size());
      });
    }
  }

  std::vector<InputBound> bounds(bool wide) {
    std::vector<InputBound> all(model_.populations.size());
    for (size_t p = 0; p < model_.projections.size(); ++p) {
      const Projection& projection = model_.projections[p];
      const uint32_t targets = model_.populations[projection.target].size;
      if (targets == 0 || chosen_.wide[p] != wide) continue;
      const double repeats = repeats_[projection.source];
      InputBound& own = chosen_.inputs[p].bound;
      if (model_.populations[projection.target].neuron->counts_spikes) {
        own = drawn_bound({1, 1}, largest_indegree(p) * repeats);
      } else if (wide && projection.synapse->plastic()) {
        own = drawn_bound(reachable_weights(projection), largest_indegree(p) * repeats);
      } else if (projection.rule == Rule::from_file) {
        own = listed_bound(*projection.listed, repeats);
      } else {
        own = drawn_bound(wide ? weights_[p].whole : weights_[p].sliced, indegree_bound(p) * repeats);
      }
      all[projection.target].add(own);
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

  // Where a few large weights spoil the unit of many small ones, it is cheaper to widen the few.
  bool widen_outsized() {
    std::vector<std::optional<size_t>> most_spoiled(model_.populations.size());
    for_each_connected([&](size_t p, uint32_t target) {
      std::optional<size_t>& most = most_spoiled[target];
      if ((!most || synapses(p) > synapses(*most)) && is_rounded_badly(p)) most = p;
    });
    bool widened = false;
    for_each_connected([&](size_t p, uint32_t target) {
      const std::optional<size_t> most = most_spoiled[target];
      if (!most || synapses(p) >= synapses(*most)) return;
      settle_tie(std::abs(weights_[p].typical), kOutsized * std::abs(weights_[*most].typical), {p, *most});
      if (std::abs(weights_[p].typical) > kOutsized * std::abs(weights_[*most].typical))
        chosen_.wide[p] = widened = true;
    });
    return widened;
  }

  void choose_wide_units() {
    const std::vector<InputBound> wide = bounds(true);
    for_each_connected([&](size_t p, uint32_t target) {
      if (!chosen_.wide[p]) return;
      const double unit = chosen_.populations[target].wide_unit = wide[target].unit(64, 64);
      if (rounds_well(p, unit, kRounding)) return;
      refuse(
          "projection {} from {} to {}: its weights are too small to be added up beside weights of up to "
          "{:g} "
          "onto the same neurons; give their distribution a max, or bring the weights closer together",
          p + 1, in_quotes(model_.populations[model_.projections[p].source].name),
          in_quotes(model_.populations[target].name), wide[target].largest_weight);
    });
  }

  bool is_rounded_badly(size_t p) const {
    const uint32_t target = model_.projections[p].target;
    const bool fine = targets_[target].loses_increments && !targets_[target].noisy;
    return !chosen_.wide[p] &&
           !rounds_well(p, chosen_.populations[target].weight_unit, fine ? kFineRounding : kRounding);
  }

  // A weight may be rounded by `tolerance` of itself. Those of a list that are rounded by more may together
  // move a neuron by that share of its distance to threshold, if their sources fire in every step.
  bool rounds_well(size_t p, double unit, double tolerance) const {
    const auto error = [&](double weight) { return std::abs(weight - std::round(weight / unit) * unit); };
    const Projection& projection = model_.projections[p];
    if (model_.populations[projection.target].neuron->counts_spikes) return unit <= 1;
    const double typical = std::abs(weights_[p].typical);
    if (weights_[p].drawn() && weight_function(projection) != nullptr) return unit / 2 <= tolerance * typical;
    // Drawn weights are rounded up and down alike, and no other simulator draws the same.
    if (weights_[p].drawn()) return unit / 4 <= kRounding * typical;
    if (projection.rule != Rule::from_file) return error(typical) <= tolerance * typical;
    if (unit / 2 <= tolerance * projection.listed->summary().magnitudes.low) return true;

    const auto [verdict, is_new] = list_verdicts_.try_emplace({p, unit, tolerance});
    if (!is_new) return verdict->second;
    const Sensitivity& target = targets_[projection.target];
    std::vector<double> lost(model_.populations[projection.target].size);
    projection.listed->for_each([&](const ListedSynapse& synapse) {
      if (const double off = error(synapse.weight); off > tolerance * std::abs(synapse.weight))
        lost[synapse.target] += target.effect_of(std::copysign(off, synapse.weight));
    });
    return verdict->second =
               std::ranges::max(lost) * std::max(target.memory_steps, 1.0) * repeats_[projection.source] <=
               tolerance;
  }

  const Model& model_;
  const Space* space_;
  std::vector<uint32_t> repeats_;  // by population, as is the next
  std::vector<Sensitivity> targets_;
  std::vector<Weights> weights_;  // by projection
  Precision chosen_;
  mutable std::map<std::tuple<size_t, double, double>, bool>
      list_verdicts_;  // of rounds_well(), to save passes
};

}  // namespace

void InputBound::add(const InputBound& other, double factor) {
  positive += other.positive * factor;
  negative += other.negative * factor;
  largest_weight = std::max(largest_weight, other.largest_weight * factor);
}

// Rounding at most doubles a weight, so half of the range is kept free.
double InputBound::unit(int sum_bits, int weight_bits) const {
  const double finest =
      std::max({std::ldexp(std::max(positive, negative), 2 - sum_bits),
                std::ldexp(largest_weight, 2 - weight_bits), std::ldexp(1.0, -sum_bits - 28)});
  int exponent = 0;
  std::frexp(finest, &exponent);
  return std::ldexp(1.0, exponent);
}

Precision choose_precision(const Model& model, const Space* space) { return Chooser(model, space).choose(); }

EditedPrecision edit_precision(const Model& model, const Precision& chosen, uint32_t population,
                               std::span<const uint32_t> incoming, const PopulationEdits& edits) {
  const auto factor_of = [&](uint32_t projection) {
    const auto found = edits.weight_factors.find(model.projections[projection].source);
    return found == edits.weight_factors.end() ? 1 : found->second;
  };
  const PopulationPrecision& before = chosen.populations[population];
  EditedPrecision edited{before};
  PopulationPrecision& after = edited.precision;
  InputBound ordinary, wide;
  for (const uint32_t p : incoming)
    (chosen.wide[p] ? wide : ordinary).add(chosen.inputs[p].bound, factor_of(p));
  after.weight_unit = std::max(before.weight_unit, ordinary.unit(32, 32));
  if (before.has_wide_sums()) after.wide_unit = std::max(before.wide_unit, wide.unit(64, 64));

  const bool drawn =
      std::ranges::any_of(incoming, [&](uint32_t p) { return is_drawn(model, model.projections[p]); });
  const Sensitivity target =
      sensitivity_of(edited_population(model.populations[population], edits), model.dt_ms, drawn);
  after.doubles = before.doubles || target.loses_increments;
  for (const uint32_t p : incoming) {
    const double factor = factor_of(p), typical = chosen.inputs[p].typical_weight;
    const double effect = target.effect_of(typical * factor);
    if (effect > 0 && effect < kTooSmallForSingle) after.doubles = true;

    const auto unit_in = chosen.wide[p] ? &PopulationPrecision::wide_unit : &PopulationPrecision::weight_unit;
    const double ratio = before.*unit_in / after.*unit_in;
    const uint32_t source = model.projections[p].source;
    if (factor * ratio != 1)
      (chosen.wide[p] ? edited.factors[source].wide : edited.factors[source].ordinary) = factor * ratio;
    // The bounds are those of rounds_well(), and a weakened weight may be off by as much as the model's own.
    const double error =
        after.*unit_in / (std::holds_alternative<Distribution>(model.projections[p].weight) ? 4 : 2);
    if (ratio < 1 && factor > 0 && typical != 0 &&
        error > kRounding * std::abs(typical) * std::max(factor, 1.0)) {
      refuse(
          "the sums of {} would overflow with weights of up to {:g}, and a coarser unit would round its "
          "weights "
          "from {} by more than 0.012%; use a smaller factor, or give these weights in a model file",
          in_quotes(model.populations[population].name), (chosen.wide[p] ? wide : ordinary).largest_weight,
          in_quotes(model.populations[source].name));
    }
  }
  return edited;
}

}  // namespace spikehelm
