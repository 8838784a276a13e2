#include "engine/model/spatial_rule.h"

#include <cmath>
#include <numbers>

#include "engine/kernel/portable_math.h"
#include "engine/model/distribution.h"
#include "engine/model/sheet.h"
#include "engine/model/synapse_list.h"

namespace spikehelm {
namespace {

// A p with no end is cut off where it is expected to add fewer synapses than this to the whole projection.
constexpr double kLostSynapses = 1e-6;

double farthest_apart(const Sheet& a, const Sheet& b) {
  double squares = 0;
  for (size_t axis = 0; axis < a.dimensions; ++axis) {
    const double apart =
        a.edge_wrap ? a.extent[axis] / 2
                    : std::abs(a.center[axis] - b.center[axis]) + (a.extent[axis] + b.extent[axis]) / 2;
    squares += apart * apart;
  }
  return std::sqrt(squares);
}

double negligible_probability(const Model& model, const Projection& projection, Range distances) {
  const double pairs =
      1.0 * model.populations[projection.source].size * model.populations[projection.target].size;
  if (projection.rule == Rule::pairwise_bernoulli) return kLostSynapses / std::max(pairs, 1.0);
  // Here only the ratios of p matter, and a user who gives a mask may mean its tail.
  if (projection.spatial->mask) return 0;
  return kLostSynapses * kLeastSourceWeight * probability_over(projection, distances).high /
         std::max(pairs * static_cast<double>(projection.count), 1.0);
}

double last_distance_above(const Projection& projection, Range distances, double probability) {
  Range between = distances;
  for (int halving = 0; halving < 64; ++halving) {
    const double middle = (between.low + between.high) / 2;
    const bool goes_on = probability_over(projection, {middle, distances.high}).high > probability;
    (goes_on ? between.low : between.high) = middle;
  }
  return between.high;
}

}  // namespace

double DistanceFunction::operator()(double distance) const {
  double shape = distance;
  if (kind != Kind::linear) {
    const double widths = (distance - mean) / width;
    shape = portable_exp(kind == Kind::gaussian ? -widths * widths / 2 : -widths);
  }
  return std::min(std::max(offset + factor * shape, min), max);
}

Range DistanceFunction::over(Range distances) const {
  const double near = (*this)(distances.low), far = (*this)(distances.high);
  const bool has_peak = kind == Kind::gaussian && mean > distances.low && mean < distances.high;
  const auto [low, high] = std::minmax({near, far, has_peak ? (*this)(mean) : near});
  return {low, high};
}

void settle_space(const Model& model, Projection& projection) {
  const Sheet* source = model.populations[projection.source].sheet.get();
  const Sheet* target = model.populations[projection.target].sheet.get();
  if (!projection.spatial && projection.rule == Rule::one_to_one && (source != nullptr || target != nullptr))
    projection.spatial = std::make_shared<const SpatialRule>();
  if (!projection.spatial || source == nullptr || target == nullptr) return;

  SpatialRule rule = *projection.spatial;
  const double farthest = farthest_apart(*source, *target) * (1 + kEdgeTolerance);
  rule.distances = {0, farthest};
  if (rule.mask) {
    rule.distances = {std::min(rule.mask->inner_radius.value_or(0), farthest),
                      std::min(rule.mask->radius * (1 + kEdgeTolerance), farthest)};
  }
  if (rule.probability) {
    rule.distances.high = last_distance_above(projection, rule.distances,
                                              negligible_probability(model, projection, rule.distances));
  }
  rule.is_local = rule.distances.high < farthest * (1 - kEdgeTolerance);
  projection.spatial = std::make_shared<const SpatialRule>(rule);
}

Model with_space_settled(Model model) {
  for (Projection& projection : model.projections) settle_space(model, projection);
  return model;
}

Range probability_over(const Projection& projection, Range distances) {
  if (!projection.spatial->probability) {
    const double constant = projection.rule == Rule::pairwise_bernoulli ? projection.probability : 1;
    return {constant, constant};
  }
  const Range values = projection.spatial->probability->over(distances);
  return {std::max(values.low, 0.0), std::max(values.high, 0.0)};
}

double rough_probability(const Model& model, Projection projection) {
  constexpr int kShells = 256;
  settle_space(model, projection);
  const Sheet& sheet = *model.populations[projection.source].sheet;
  const Range distances = projection.spatial->distances;
  const double thickness = (distances.high - distances.low) / kShells;
  double share = 0;
  for (int shell = 0; shell < kShells; ++shell) {
    const double radius = distances.low + (shell + 0.5) * thickness;
    const double ring = 2 * std::numbers::pi * radius * thickness / (sheet.extent[0] * sheet.extent[1]);
    share += probability_over(projection, {radius, radius}).high *
             (sheet.dimensions == 2 ? ring : ring * 2 * radius / sheet.extent[2]);
  }
  return std::min(share, probability_over(projection, distances).high);
}

const DistanceFunction* weight_function(const Projection& projection) {
  return projection.spatial && projection.spatial->weight ? &*projection.spatial->weight : nullptr;
}

const DistanceFunction* delay_function(const Projection& projection) {
  return projection.spatial && projection.spatial->delay_ms ? &*projection.spatial->delay_ms : nullptr;
}

Range delay_range(const Projection& projection) {
  if (projection.rule == Rule::from_file) return projection.listed->summary().delays_ms;
  const DistanceFunction* function = delay_function(projection);
  return function != nullptr ? function->over(projection.spatial->distances)
                             : delay_range(projection.delay_ms);
}

}  // namespace spikehelm
