// Spikehelm's own model, which needs no data files. Each of the 32 areas is a small microcircuit. It is tuned
// to show a stimulus spreading, and is not the published multi-area model.
#include <algorithm>
#include <cmath>

#include "engine/formats/builtin/builtin.h"
#include "engine/formats/builtin/cortical.h"
#include "engine/kernel/portable_math.h"

namespace spikehelm {
namespace {

using namespace cortical;

constexpr double kNeurons = 40'000;

// Factors on the microcircuit's connections within an area. Its full inhibition would cancel most of a
// stimulus.
constexpr double kLocalIndegreeShare = 0.072;
constexpr double kLocalWeightGain = 0.55;
constexpr double kInhibition = 2;

// The connections between areas. Each area passes on a little less than it receives; with clearly stronger
// synapses a stimulus would light up all areas alike. Feedback favours inhibitory cells, so that no activity
// sustains itself.
constexpr double kDecayPerMm = 0.11;
constexpr double kLongRangeWeightPa = 260;

struct Route {
  bool forward;  // towards a later area
  Type source, target;
  double indegree;  // from all areas together
};
constexpr std::array kRoutes = {Route{true, k23E, k4E, 70}, Route{true, k23E, k4I, 20},
                                Route{false, k5E, k23E, 6}, Route{false, k5E, k23I, 8},
                                Route{false, k5E, k5E, 6},  Route{false, k5E, k5I, 8},
                                Route{false, k6E, k23E, 6}, Route{false, k6E, k23I, 8},
                                Route{false, k6E, k5E, 6},  Route{false, k6E, k5I, 8}};

// The drive supplies most of the noise that makes the firing irregular.
constexpr double kDriveRateHz = 2000, kDriveWeightPa = 500;

// The resting rates aimed at, and the mean input that gives them, found by simulation.
constexpr ByType<double> kRestRateHz = {2, 4, 3, 4, 4, 5, 1.5, 4};
constexpr ByType<double> kRestInputPa = {168, 198, 185, 198, 198, 206, 156, 198};
constexpr double kInputPerLogRatePa = 33;

// Factors on those rates, chosen so that the areas can be told apart.
constexpr std::array<double, kAreas.size()> kLiveliness = {
    1.2, 1.0, 0.8, 1.3, 0.7, 1.5, 0.9, 1.1, 0.6, 1.2, 0.8, 1.4, 0.6, 1.0, 0.5, 1.3,
    1.6, 0.7, 1.0, 0.8, 1.3, 0.6, 1.8, 0.9, 0.5, 1.1, 1.4, 0.7, 1.0, 1.6, 0.8, 0.5};

uint32_t population_index(size_t area, Type type) { return area * kTypes.size() + type; }

double distance_mm(size_t a, size_t b) {
  double squares = 0;
  for (size_t axis = 0; axis < 3; ++axis) {
    const double difference = kAreas[a].mm[axis] - kAreas[b].mm[axis];
    squares += difference * difference;
  }
  return std::sqrt(squares);
}

// The synapses that a neuron gets from one population, with both scale factors at 1.
struct Input {
  uint32_t source = 0;
  double indegree = 0, weight_pa = 0, delay_ms = 0;
};

// Shares the route's synapses among the areas on its side of `area`, by their distance.
void add_long_range(std::vector<Input>& inputs, size_t area, const Route& route) {
  const size_t first = route.forward ? 0 : area + 1, end = route.forward ? area : kAreas.size();
  const auto closeness = [&](size_t other) { return portable_exp(-kDecayPerMm * distance_mm(area, other)); };
  double total = 0;
  for (size_t other = first; other < end; ++other) total += closeness(other);
  for (size_t other = first; other < end; ++other) {
    inputs.push_back({population_index(other, route.source), route.indegree * closeness(other) / total,
                      kLongRangeWeightPa, distance_mm(area, other) / kAxonSpeedMmPerMs});
  }
}

std::vector<Input> inputs_of(size_t area, Type target) {
  std::vector<Input> inputs;
  inputs.reserve(kTypes.size() + 2 * kAreas.size());
  for (const Type source : kTypes) {
    inputs.push_back({population_index(area, source),
                      kLocalIndegreeShare * circuit_synapses(source, target) / kCircuitNeurons[target],
                      kLocalWeightGain * local_weight_pa(source, target, kInhibition),
                      local_delay_ms(source)});
  }
  for (const Route& route : kRoutes) {
    if (route.target == target) add_long_range(inputs, area, route);
  }
  return inputs;
}

void add_populations(Model& model, double scale) {
  double all_areas = 0, all_types = 0;
  for (const Area& area : kAreas) all_areas += area.thousand_neurons;
  for (const double neurons : kCircuitNeurons) all_types += neurons;
  for (size_t area = 0; area < kAreas.size(); ++area) {
    for (const Type type : kTypes) {
      const double share = kAreas[area].thousand_neurons / all_areas * kCircuitNeurons[type] / all_types;
      Population population = make_population(fmt::format("{}/{}", kAreas[area].name, kTypeNames[type]),
                                              std::round(kNeurons * scale * share));
      population.params["V_m"] = Distribution{.mean = -60, .std = 3, .max = -50};
      population.poisson = {{.rate_hz = kDriveRateHz, .weight = kDriveWeightPa, .delay_ms = 0.1}};
      population.expected_rate_hz = kRestRateHz[type] * kLiveliness[area];
      model.populations.push_back(std::move(population));
    }
  }
}

// Connects one population, and sets the current that brings its mean input to the resting value.
void add_inputs(Model& model, size_t area, Type type, double indegree_scale) {
  const uint32_t target = population_index(area, type);
  double synaptic_pa = mean_current_pa(kDriveRateHz, kDriveWeightPa);
  // Fewer synapses keep the variance of the input. More keep its mean, as a higher gain would be unstable.
  const double weakening = std::max(std::sqrt(indegree_scale), indegree_scale);
  for (const Input& input : inputs_of(area, type)) {
    const double indegree = input.indegree * indegree_scale;
    const double weight = input.weight_pa / weakening;
    connect(model, {.source = input.source,
                    .target = target,
                    .synapses = std::round(indegree * model.populations[target].size),
                    .weight_pa = weight,
                    .weight_std_pa = 0.1 * std::abs(weight),
                    .delay_ms = input.delay_ms,
                    .shortest_delay_ms = 0.1});
    synaptic_pa += mean_current_pa(indegree * model.populations[input.source].expected_rate_hz, weight);
  }
  const double rest_pa = kRestInputPa[type] + kInputPerLogRatePa * portable_log(kLiveliness[area]);
  model.populations[target].params["I_e"] = rest_pa - synaptic_pa;
}

}  // namespace

Model cortex_model(const ModelOptions& options) {
  Model model{
      .description = "Spikehelm's own 32-area demonstration model, not the published multi-area model.",
      .positions = area_positions()};
  add_populations(model, options.scale);
  for (size_t area = 0; area < kAreas.size(); ++area) {
    for (const Type type : kTypes) add_inputs(model, area, type, options.indegree_scale);
  }
  return model;
}

}  // namespace spikehelm
