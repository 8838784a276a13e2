#include "engine/model/spatial_checks.h"

#include <fmt/format.h>

#include "engine/model/sheet.h"
#include "engine/model/spatial_rule.h"

namespace spikehelm {
namespace {

void check_function(const Checker& check, std::string_view key,
                    const std::optional<DistanceFunction>& function) {
  if (!function) return;
  const auto number = [&](std::string_view name, double value, Range allowed) {
    check.number(fmt::format("{}: {}", key, name), value, allowed);
  };
  number(function->factor_name(), function->factor, kAnySign);
  number("offset", function->offset, kAnySign);
  number("mean", function->mean, kAnySign);
  number(function->width_name(), function->width, kPositive);
  if (!(function->min < function->max))
    check.refuse("{}: min ({}) must be below max ({})", key, function->min, function->max);
}

void check_sheets_agree(const Checker& check, const Population& source, const Population& target) {
  for (const Population* end : {&source, &target}) {
    if (!end->sheet) check.refuse("it depends on distance, but {} has no positions", in_quotes(end->name));
  }
  const Sheet &a = *source.sheet, &b = *target.sheet;
  if (a.dimensions != b.dimensions)
    check.refuse("its source has {} dimensions and its target {}", a.dimensions, b.dimensions);
  if (a.edge_wrap != b.edge_wrap || (a.edge_wrap && a.extent != b.extent))
    check.refuse("a distance that wraps needs edge_wrap and the same extent in both populations");
}

void check_mask(const Checker& check, const Mask& mask, const Sheet& sheet) {
  check.number(mask.inner_radius ? "mask: outer_radius" : "mask: radius", mask.radius, kPositive);
  if (mask.inner_radius && !(*mask.inner_radius >= 0 && *mask.inner_radius < mask.radius)) {
    check.refuse("mask: inner_radius is {}, and must be at least 0 and below outer_radius ({})",
                 *mask.inner_radius, mask.radius);
  }
  for (size_t axis = 0; sheet.edge_wrap && axis < sheet.dimensions; ++axis) {
    if (2 * mask.radius <= sheet.extent[axis] * (1 + kEdgeTolerance)) continue;
    check.refuse("mask: it is {:g} wide, and would overlap itself on a sheet that wraps after {:g}",
                 2 * mask.radius, sheet.extent[axis]);
  }
}

void check_delays(const Checker& check, const Projection& projection, double dt_ms) {
  const Range distances = projection.spatial->distances, delays = delay_range(projection);
  for (const double ms : {delays.low, delays.high}) {
    if (is_valid_delay(ms, dt_ms) && within(ms, projection.synapse->delay.allowed)) continue;
    check.refuse(
        "delay reaches {:g} ms at distances from {:g} to {:g}, and must be between half a step ({:g} ms) and "
        "{} "
        "steps; give its function an offset, a min or a max",
        ms, distances.low, distances.high, dt_ms / 2, format_count(limits::kDelaySteps));
  }
}

}  // namespace

void check_sheet(const Checker& check, const Sheet& sheet, uint32_t neurons) {
  if (sheet.dimensions != 2 && sheet.dimensions != 3)
    check.refuse("positions: there must be 2 or 3 dimensions");
  if (sheet.dimensions == 2 && (sheet.extent[2] != 0 || sheet.center[2] != 0 || sheet.shape[2] != 1))
    check.refuse("positions: a sheet in two dimensions has no z");
  for (size_t axis = 0; axis < sheet.dimensions; ++axis) {
    check.number("positions: extent", sheet.extent[axis], kPositive);
    // Further out, the coordinates would have too few digits left to tell neighbours apart.
    const double farthest = std::min(limits::kMagnitude, 1e6 * sheet.extent[axis]);
    check.number("positions: center", sheet.center[axis], {-farthest, farthest});
  }
  const double count =
      sheet.kind == Sheet::Kind::grid ? sheet.grid_size() : static_cast<double>(sheet.points.size());
  if (sheet.kind != Sheet::Kind::random && count != neurons)
    check.refuse("size is {}, but there are {} positions", neurons, count);
  for (size_t neuron = 0; neuron < sheet.points.size(); ++neuron) {
    if (sheet.contains(sheet.points[neuron])) continue;
    check.refuse("positions: neuron {} at ({}) lies outside the extent", neuron,
                 fmt::join(std::span(sheet.points[neuron]).first(sheet.dimensions), ", "));
  }
}

void check_spatial_rule(const Checker& check, const Model& model, Projection& projection) {
  if (!projection.spatial || !projection.spatial->uses_distance()) return;
  const SpatialRule given = *projection.spatial;
  if (projection.rule == Rule::from_file) check.refuse("with from_file, nothing can depend on distance");
  if (given.chooses_pairs() && projection.rule != Rule::pairwise_bernoulli &&
      projection.rule != Rule::fixed_indegree) {
    check.refuse("{} is not supported with {}; it needs pairwise_bernoulli or fixed_indegree",
                 given.mask ? "mask" : "p", name_of(projection.rule));
  }
  const Population& source = model.populations[projection.source];
  check_sheets_agree(check, source, model.populations[projection.target]);
  if (given.mask) check_mask(check, *given.mask, *source.sheet);
  check_function(check, "p", given.probability);
  check_function(check, "weight", given.weight);
  check_function(check, "delay", given.delay_ms);

  settle_space(model, projection);
  const double highest = probability_over(projection, projection.spatial->distances).high;
  if (given.probability && projection.rule == Rule::pairwise_bernoulli && highest > 1 + 1e-12)
    check.refuse("p reaches {:g}, and can be 1 at most; lower its function, or give it max = 1", highest);
  if (given.probability && projection.rule == Rule::fixed_indegree && projection.count > 0 && highest == 0)
    check.refuse("p is 0 at every distance, so no source can be drawn");
  if (given.delay_ms) check_delays(check, projection, model.dt_ms);
}

}  // namespace spikehelm
