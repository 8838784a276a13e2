// The multi-area model of macaque visual cortex (Schmidt et al. 2018), as github.com/INM-6/multi-area-model
// builds it by default. Its data have a non-commercial licence, so they are read from the user's copy.
#include <cmath>

#include "engine/formats/builtin/builtin.h"
#include "engine/formats/builtin/cortical.h"
#include "engine/formats/common/json_value.h"
#include "engine/formats/common/npy.h"

namespace spikehelm {
namespace {

enum class State { ground, metastable };

}  // namespace

template <>
struct Names<State> {
  static constexpr std::string_view what = "state";
  static constexpr std::array all = {"ground", "metastable"};
};

namespace {

using namespace cortical;

constexpr std::string_view kIndegreeFile = "figures/SchueckerSchmidt2017/K_prime_original.npy";
constexpr std::string_view kProcessedFile =
    "multiarea_model/data_multiarea/viscortex_processed_data_backup.json";
constexpr std::string_view kRawFile = "multiarea_model/data_multiarea/viscortex_raw_data.json";
constexpr std::string_view kRatesFile = "tests/fullscale_rates.json";

constexpr double kInhibition = 11, kExternalRateHz = 10;

// Synapses on a neuron from outside the model, by area. Upstream derives these from tracing data.
constexpr std::array<double, kAreas.size()> kExternalIndegree = {
    1246.101792458, 1848.473819438, 1756.646046684, 1810.393065902, 2703.908512563, 2510.399241854,
    2293.728356953, 2337.858599613, 2409.537221355, 3181.31901497,  3327.217394573, 3226.295531097,
    3328.9576287,   3474.271173473, 5186.852141357, 3378.538286231, 3311.99763375,  2441.316563988,
    2471.86289123,  3094.493683192, 3844.265460456, 3708.466209118, 3597.636370891, 3805.071569406,
    3786.623590375, 4614.419541921, 4361.695121801, 4246.34198478,  4032.791130563, 4309.643575519,
    3784.28792727,  5491.844763045};

struct StateConstants {
  double long_range_gain, extra_gain_on_inhibitory;  // the paper's chi and chi_I
  ByType<double> downscaled_rate_hz;                 // measured with NEST at scales near 0.01
};
constexpr std::array<StateConstants, 2> kStates = {{
    {1, 1, {5.9, 12.3, 20.9, 19.5, 18.4, 24.5, 5.1, 20.1}},
    {1.9, 2, {10.4, 19.1, 32.2, 34.5, 29.6, 34.5, 9.6, 32.3}},
}};

// One population at full scale.
struct Cells {
  size_t area = 0;
  Type type = k23E;
  double neurons = 0;  // not rounded
  double rate_hz = 0;  // what upstream assumes when it scales down
};

struct Anatomy {
  std::vector<Cells> cells;
  std::vector<double> indegrees;  // a row is a target, a column a source
  std::array<std::array<double, kAreas.size()>, kAreas.size()> distance_mm{};
};

Anatomy read_anatomy(const std::filesystem::path& folder) {
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) {
    refuse("--data {}: there is no such folder", folder.string());
  }
  const JsonValue counts = JsonValue::read(folder / kProcessedFile).at("realistic_neuronal_numbers");
  const JsonValue raw = JsonValue::read(folder / kRawFile), rates = JsonValue::read(folder / kRatesFile);
  Anatomy anatomy;
  for (size_t area = 0; area < kAreas.size(); ++area) {
    const std::string_view name = kAreas[area].name;
    const double surface_mm2 = raw.at("surface_data").at(name).number({1, 1e5});
    for (const Type type : kTypes) {
      if (name == "TH" && (type == k4E || type == k4I)) continue;  // it has no layer 4
      const double neurons = counts.at(name).at(kTypeNames[type]).number({0, 1e10});
      anatomy.cells.push_back(
          {area, type, neurons / surface_mm2, rates.at(name).at(kTypeNames[type]).number({0, 1000})});
    }
    for (size_t other = 0; other < kAreas.size(); ++other) {
      if (other == area) continue;
      anatomy.distance_mm[area][other] =
          raw.at("median_distance_data").at(name).at(kAreas[other].name).number({0.1, 1000});
    }
  }
  const size_t count = anatomy.cells.size();
  anatomy.indegrees = read_npy_matrix(folder / kIndegreeFile, count, count, {0, 1e6});
  return anatomy;
}

double external_indegree(const Cells& cells) {
  const double by_type = cells.type == k5E ? 1.125 : cells.type == k6E ? 1.41666667 : 1;
  const bool raised = kAreas[cells.area].name == "TH" && (cells.type == k23E || cells.type == k5E);
  return kExternalIndegree[cells.area] * by_type * (raised ? 1.2 : 1);
}

double weight_pa(const Cells& source, const Cells& target, const StateConstants& state) {
  if (source.area == target.area) return local_weight_pa(source.type, target.type, kInhibition);
  const double sign = is_inhibitory(source.type) ? -kInhibition : 1;
  const double extra = is_inhibitory(target.type) ? state.extra_gain_on_inhibitory : 1;
  return kUnitWeightPa * sign * state.long_range_gain * extra;
}

Population scaled_population(const Cells& cells, const StateConstants& state, double n, double k) {
  Population population = make_population(
      fmt::format("{}/{}", kAreas[cells.area].name, kTypeNames[cells.type]), std::floor(cells.neurons * n));
  population.params["V_m"] = Distribution{.mean = -150, .std = 50};
  population.poisson = {{.rate_hz = kExternalRateHz * external_indegree(cells) * k,
                         .weight = kUnitWeightPa / std::sqrt(k),
                         .delay_ms = 1}};
  // With few synapses the network fires several times faster than at full scale.
  population.expected_rate_hz = k < 0.1 ? state.downscaled_rate_hz[cells.type] : cells.rate_hz;
  return population;
}

}  // namespace

Model multi_area_model(const ModelOptions& options) {
  const State chosen = options.state ? parse_name<State>(*options.state) : State::ground;
  if (!options.data) {
    refuse(
        "multi-area needs --data DIR, a copy of github.com/INM-6/multi-area-model; its data have a "
        "non-commercial licence and are not part of Spikehelm");
  }
  const Anatomy anatomy = read_anatomy(*options.data);
  const StateConstants& state = kStates[static_cast<size_t>(chosen)];
  const double n = options.scale, k = options.indegree_scale;

  Model model{.description = fmt::format(
                  "The multi-area model of macaque visual cortex of Schmidt et al. (2018), in its {} state.",
                  name_of(chosen)),
              .positions = area_positions()};
  for (const Cells& cells : anatomy.cells) model.populations.push_back(scaled_population(cells, state, n, k));

  const size_t count = anatomy.cells.size();
  for (uint32_t t = 0; t < count; ++t) {
    const Cells& target = anatomy.cells[t];
    double input_pa = mean_current_pa(kExternalRateHz * external_indegree(target), kUnitWeightPa);
    for (uint32_t s = 0; s < count; ++s) {
      const Cells& source = anatomy.cells[s];
      const double indegree = anatomy.indegrees[t * count + s], weight = weight_pa(source, target, state);
      input_pa += mean_current_pa(indegree * source.rate_hz, weight);
      connect(model, {.source = s,
                      .target = t,
                      .synapses = std::floor((indegree * target.neurons) * (k * n)),
                      .weight_pa = weight / std::sqrt(k),
                      .weight_std_pa = 0.1 * std::abs(weight),  // upstream leaves it unscaled
                      .delay_ms = source.area == target.area
                                      ? local_delay_ms(source.type)
                                      : anatomy.distance_mm[target.area][source.area] / kAxonSpeedMmPerMs,
                      .shortest_delay_ms = 0.1});
    }
    model.populations[t].params["I_e"] = lost_current_pa(input_pa, k);
  }
  return model;
}

}  // namespace spikehelm
