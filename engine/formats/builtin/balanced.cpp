// Two random networks of excitatory and inhibitory neurons with fixed in-degrees, after NEST's examples
// hpc_benchmark (with static synapses, unless --plastic is given) and brunel_alpha_nest.
#include <cmath>
#include <numbers>

#include "engine/formats/builtin/builtin.h"
#include "engine/kernel/portable_math.h"
#include "engine/model/limits.h"

namespace spikehelm {
namespace {

constexpr double kCapacitancePf = 250, kThresholdMv = 20, kDelayMs = 1.5, kInhibition = 5;

struct Recipe {
  std::string description;
  double excitatory_neurons, excitatory_indegree;  // the inhibitory ones are a quarter of each
  bool autapses;
  double tau_m, tau_syn, t_ref;
  NeuronValue initial_mv;
  double weight_pa;
  double drive;  // in multiples of the input that would just reach the threshold
  double rate_hz;
};

// With fewer synapses the weights grow by 1 / sqrt(k), which keeps the variance of the input, and a current
// restores its mean.
Model build(const Recipe& recipe, const ModelOptions& options) {
  const double k = options.indegree_scale;
  const double pa_per_hz = recipe.weight_pa * std::numbers::e * recipe.tau_syn / 1000;
  const double drive_hz = recipe.drive * kThresholdMv * kCapacitancePf / recipe.tau_m / pa_per_hz;
  const double recurrent_hz = recipe.excitatory_indegree * (1 - kInhibition / 4) * recipe.rate_hz;
  const double weight = recipe.weight_pa / std::sqrt(k);

  Model model{.description = recipe.description};
  for (const auto& [name, share] : {std::pair("E", 1.0), std::pair("I", 0.25)}) {
    const double neurons = std::nearbyint(recipe.excitatory_neurons * share * options.scale);
    if (neurons > limits::kNeurons)
      refuse("--scale {} gives more than {} neurons", options.scale, limits::kNeurons);
    Population& population = model.populations.emplace_back();
    population = {.name = name,
                  .size = static_cast<uint32_t>(neurons),
                  .neuron = dynamics::neuron_model("iaf_psc_alpha")};
    population.params = {{"C_m", kCapacitancePf},
                         {"tau_m", recipe.tau_m},
                         {"t_ref", recipe.t_ref},
                         {"E_L", 0.0},
                         {"V_reset", 0.0},
                         {"V_th", kThresholdMv},
                         {"V_m", recipe.initial_mv},
                         {"I_e", (1 - std::sqrt(k)) * pa_per_hz * (drive_hz + recurrent_hz)},
                         {"tau_syn_ex", recipe.tau_syn},
                         {"tau_syn_in", recipe.tau_syn}};
    population.poisson = {{drive_hz * k, weight, kDelayMs}};
    population.expected_rate_hz = recipe.rate_hz;
  }
  for (const uint32_t target : {0, 1}) {
    for (const uint32_t source : {0, 1}) {
      if (model.populations[source].size == 0 || model.populations[target].size == 0) continue;
      const double indegree = std::nearbyint(recipe.excitatory_indegree * (source == 0 ? 1 : 0.25) * k);
      model.projections.push_back({.source = source,
                                   .target = target,
                                   .rule = Rule::fixed_indegree,
                                   .count = static_cast<uint64_t>(indegree),
                                   .allow_autapses = recipe.autapses,
                                   .weight = source == 0 ? weight : -kInhibition * weight,
                                   .delay_ms = kDelayMs});
    }
  }
  return model;
}

// The weights w are multiplied by 1 / sqrt(k), so the potentiation lambda w^mu must grow by as much.
// Depression is in proportion to w already, and alpha makes up for the change of lambda.
void make_plastic(Model& model, double k) {
  constexpr double kPower = 0.4;
  const double gain = portable_exp(-0.5 * (1 - kPower) * portable_log(k));
  model.description = "NEST's HPC benchmark: a balanced random network whose excitatory synapses learn.";
  for (Population& population : model.populations) population.params["tau_minus"] = 30.0;
  for (Projection& projection : model.projections) {
    if (projection.source != 0 || projection.target != 0) continue;
    projection.synapse = dynamics::find_synapse_model("stdp_pl_synapse_hom");
    projection.params = {{"tau_plus", 15}, {"lambda", 0.1 * gain}, {"alpha", 0.0513 / gain}, {"mu", kPower}};
  }
}

}  // namespace

Model balanced_model(const ModelOptions& options) {
  Model model =
      build({.description =
                 "A balanced random network with 11,250 synapses on each neuron, as in NEST's HPC benchmark.",
             .excitatory_neurons = 9000,
             .excitatory_indegree = 9000,
             .autapses = false,
             .tau_m = 10,
             .tau_syn = 0.32582722403722841,
             .t_ref = 0.5,
             .initial_mv = Distribution{.mean = 5.7, .std = 7.2},
             .weight_pa = 45.609600316540956,
             .drive = 1.685,
             .rate_hz = 10.2},
            options);
  if (options.plastic) make_plastic(model, options.indegree_scale);
  return model;
}

Model brunel_model(const ModelOptions& options) {
  return build({.description = "The sparse random network of Brunel (2000), with alpha-shaped currents.",
                .excitatory_neurons = 10000,
                .excitatory_indegree = 1000,
                .autapses = true,
                .tau_m = 20,
                .tau_syn = 0.5,
                .t_ref = 2,
                .initial_mv = 0.0,
                .weight_pa = 20.68015524367846,
                .drive = 2,
                .rate_hz = 28.8},
               options);
}

}  // namespace spikehelm
