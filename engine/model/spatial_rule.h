// What a projection makes depend on the distance between its neurons.
#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// offset + factor * shape(distance), kept between min and max. The shapes are NEST's, and the linear one is
// the distance itself.
struct DistanceFunction {
  enum class Kind { gaussian, exponential, linear };

  Kind kind = Kind::gaussian;
  double factor = 1, offset = 0;
  double mean = 0, width = 1;  // a gaussian's mean and std, or an exponential's beta
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();

  double operator()(double distance) const;
  Range over(Range distances) const;

  // Its keys in a model file.
  const char* factor_name() const { return kind == Kind::linear ? "slope" : "amplitude"; }
  const char* width_name() const { return kind == Kind::gaussian ? "std" : "beta"; }
};

template <>
struct Names<DistanceFunction::Kind> {
  static constexpr std::string_view what = "function of distance";
  static constexpr std::array all = {"gaussian", "exponential", "linear"};
};

// A disc or a ball around the target. A doughnut lacks the inner one, with its edge.
struct Mask {
  double radius = 0;
  std::optional<double> inner_radius;
};

// A distance within this share of a radius counts as on its edge, so that rounding treats all neurons of a
// grid alike.
constexpr double kEdgeTolerance = 1e-9;

// Without a mask, a fixed in-degree needs sources whose p is at least this share of the highest.
constexpr double kLeastSourceWeight = 1e-6;

struct SpatialRule {
  // Each takes the place of the projection's own value.
  std::optional<DistanceFunction> probability, weight, delay_ms;
  std::optional<Mask> mask;

  // These follow from the rest and from the two sheets, and settle_space() fills them in.
  Range distances;        // that a synapse can span
  bool is_local = false;  // whether some pairs are too far apart for one

  bool chooses_pairs() const { return probability || mask; }
  bool uses_distance() const { return chooses_pairs() || weight || delay_ms; }
};

// Works out the distances of a spatial projection. A one_to_one with a sheet at either end becomes spatial
// too, since its tiles do not hold the partners in the same order.
void settle_space(const Model& model, Projection& projection);
Model with_space_settled(Model model);

// The function or the constant `p`, between these distances and ignoring the mask. It is never negative, and
// it is 1 for a rule that has no p.
Range probability_over(const Projection& projection, Range distances);

// The share of all pairs that pairwise_bernoulli joins, if the sources are spread evenly and far from any
// edge.
double rough_probability(const Model& model, Projection projection);

// Null unless that value depends on distance.
const DistanceFunction* weight_function(const Projection& projection);
const DistanceFunction* delay_function(const Projection& projection);

// In ms, for any settled projection.
Range delay_range(const Projection& projection);

}  // namespace spikehelm
