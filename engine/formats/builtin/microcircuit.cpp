// The cortical microcircuit of Potjans and Diesmann (2014), with Poisson drive and an optional thalamic
// pulse.
#include <cmath>

#include "engine/formats/builtin/builtin.h"
#include "engine/formats/builtin/cortical.h"

namespace spikehelm {
namespace {

using namespace cortical;

constexpr double kInhibition = 4, kExternalRateHz = 8;
constexpr ByType<double> kExternalIndegree = {1600, 1500, 2100, 1900, 2000, 1900, 2900, 2100};
constexpr ByType<double> kInitialMeanMv = {-68.28, -63.16, -63.33, -63.45, -63.11, -61.66, -66.72, -61.43};
constexpr ByType<double> kInitialStdMv = {5.36, 4.57, 4.74, 4.94, 4.94, 4.55, 5.46, 4.48};
constexpr ByType<double> kFullScaleRateHz = {0.903, 2.965, 4.414, 5.876, 7.569, 8.633, 1.105, 7.829};

double full_scale_input_pa(Type target) {
  double sum = mean_current_pa(kExternalRateHz * kExternalIndegree[target], kUnitWeightPa);
  for (const Type source : kTypes) {
    const double indegree = circuit_synapses(source, target) / kCircuitNeurons[target];
    sum += mean_current_pa(indegree * kFullScaleRateHz[source], local_weight_pa(source, target, kInhibition));
  }
  return sum;
}

constexpr double kThalamicNeurons = 902, kThalamicDelayMs = 1.5;
constexpr ByType<double> kThalamicProbability = {0, 0, 0.0983, 0.0619, 0, 0, 0.0512, 0.0196};
constexpr double kPulseStartMs = 700, kPulseMs = 10, kPulseRateHz = 120;

Population make_thalamus() {
  return {
      .name = "TH",
      .size = static_cast<uint32_t>(kThalamicNeurons),
      .neuron = dynamics::neuron_model("parrot_neuron"),
      .poisson = {{.rate_hz = kPulseRateHz, .start_ms = kPulseStartMs, .stop_ms = kPulseStartMs + kPulseMs}},
      .expected_rate_hz = 1};
}

// Its size does not follow the scale, as in the authors' Python. Its synapses do, which keeps the in-degrees.
void add_thalamus(Model& model, const ModelOptions& options) {
  const auto source = static_cast<uint32_t>(model.populations.size());
  model.populations.push_back(make_thalamus());
  const double k = options.indegree_scale, weight = kUnitWeightPa / std::sqrt(k);
  for (const Type target : kTypes) {
    const double synapses =
        synapses_for(kThalamicProbability[target], kThalamicNeurons * kCircuitNeurons[target]);
    connect(model, {.source = source,
                    .target = target,
                    .synapses = std::nearbyint(synapses * options.scale * k),
                    .weight_pa = weight,
                    .weight_std_pa = 0.1 * weight,
                    .delay_ms = kThalamicDelayMs,
                    .shortest_delay_ms = 0.05});
  }
}

}  // namespace

// Halves round to even, as in the authors' Python.
Model microcircuit_model(const ModelOptions& options) {
  const double n = options.scale, k = options.indegree_scale;
  Model model{.description = "The cortical microcircuit of Potjans and Diesmann (2014)."};
  for (const Type type : kTypes) {
    Population population =
        make_population(fmt::format("L{}", kTypeNames[type]), std::nearbyint(kCircuitNeurons[type] * n));
    population.params["V_m"] = Distribution{.mean = kInitialMeanMv[type], .std = kInitialStdMv[type]};
    population.params["I_e"] = lost_current_pa(full_scale_input_pa(type), k);
    population.poisson = {{.rate_hz = kExternalRateHz * kExternalIndegree[type] * k,
                           .weight = kUnitWeightPa / std::sqrt(k),
                           .delay_ms = 1.5}};
    population.expected_rate_hz = kFullScaleRateHz[type];
    model.populations.push_back(std::move(population));
  }
  for (const Type target : kTypes) {
    for (const Type source : kTypes) {
      const double weight = local_weight_pa(source, target, kInhibition) / std::sqrt(k);
      connect(model, {.source = source,
                      .target = target,
                      .synapses = std::nearbyint(circuit_synapses(source, target) * n * k),
                      .weight_pa = weight,
                      .weight_std_pa = 0.1 * std::abs(weight),
                      .delay_ms = local_delay_ms(source),
                      .shortest_delay_ms = 0.05});
    }
  }
  if (options.thalamus) add_thalamus(model, options);
  return model;
}

}  // namespace spikehelm
