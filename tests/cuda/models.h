#pragma once

#include <random>

#include "engine/formats/load.h"
#include "engine/model/sheet.h"
#include "engine/model/spatial_rule.h"
#include "engine/model/synapse_list.h"
#include "engine/model/validate.h"
#include "tests/support/models.h"

namespace spikehelm::test {

inline Projection& make_plastic(Projection& projection, std::string_view synapse,
                                decltype(Projection::params) params = {}) {
  projection.synapse = dynamics::find_synapse_model(synapse);
  projection.params = std::move(params);
  return projection;
}

// Adds neurons with every kind of plastic synapse onto them, from the model's first population and from
// `input`. They talk to the first.
inline void add_plastic_population(Model& model, uint32_t input) {
  const auto own = static_cast<uint32_t>(model.populations.size());
  model.populations.emplace_back(driven_population("plastic", 90)).params["tau_minus"] = normal(20, 4, 1);
  const auto join = [&](uint32_t source, Rule rule, uint64_t count, SynapseValue weight) -> Projection& {
    Projection& made = model.projections.emplace_back(projection(source, own, rule, count));
    made.weight = weight;
    return made;
  };
  const Distribution spread{Distribution::Kind::normal, 30, 10, 1, 60};
  make_plastic(join(0, Rule::fixed_indegree, 8, spread), "stdp_synapse", {{"lambda", 0.1}, {"mu_plus", 0.4}});
  make_plastic(join(own, Rule::fixed_outdegree, 4, -20.0), "stdp_synapse", {{"Wmax", -40}, {"Kplus", 0.5}});
  make_plastic(join(input, Rule::fixed_indegree, 3, spread), "stdp_pl_synapse_hom").delay_ms = 1.5;
  make_plastic(join(input, Rule::fixed_total_number, 200, normal(0, 60)), "tsodyks_synapse",
               {{"tau_fac", 50}});
  make_plastic(join(0, Rule::fixed_indegree, 3, 60.0), "tsodyks2_synapse", {{"tau_rec", 30}, {"tau_fac", 9}});
  model.projections.push_back(projection(own, 0, Rule::fixed_outdegree, 10));
}

// Adds each nonlinear neuron twice: in single precision with noise and drawn synapses, and in double
// precision with a shaped current and the spikes of `input`.
inline void add_nonlinear_populations(Model& model, uint32_t input) {
  for (const std::string_view kind :
       {"iaf_cond_exp", "iaf_cond_alpha", "aeif_cond_exp", "aeif_cond_alpha", "izhikevich"}) {
    const auto own = static_cast<uint32_t>(model.populations.size());
    const double current = kind == "izhikevich" ? 15 : 1000;
    Population noisy{fmt::format("noisy {}", kind), 20, dynamics::neuron_model(kind)};
    if (kind.starts_with("aeif")) noisy.params["t_ref"] = 1.0;
    Population precise = noisy;
    precise.name = fmt::format("precise {}", kind);
    noisy.currents = {{.amplitude_pa = current, .stop_ms = 1e4, .std_pa = current / 2, .noise_dt_ms = 0.3}};
    precise.params["I_e"] = normal(current, current / 10);
    precise.currents = {
        {.amplitude_pa = current / 2, .start_ms = 1, .stop_ms = 1e4, .frequency_hz = 90, .phase_degrees = 30},
        {.stop_ms = 1e4, .amplitude_times_ms = {3, 9, 30}, .amplitude_values_pa = {current, -current, 0}}};
    model.populations.insert(model.populations.end(), {noisy, precise});
    for (const double weight : {1.5, -2.0})
      model.projections.emplace_back(projection(0, own, Rule::fixed_indegree, 5)).weight = weight;
    Projection& given = model.projections.emplace_back(projection(input, own + 1, Rule::all_to_all, 0));
    given.weight = own % 4 < 2 ? 0.5 : -0.5;
    given.delay_ms = 1.0;
    model.projections.push_back(projection(own, 0, Rule::fixed_outdegree, 5));
  }
}

// Adds parrots that repeat `input`, at times more than once in a step, to neurons with receptor ports.
inline void add_populations_with_ports(Model& model, uint32_t input) {
  const auto parrots = static_cast<uint32_t>(model.populations.size()), glifs = parrots + 1;
  model.populations.push_back({"parrot", 10, dynamics::neuron_model("parrot_neuron")});
  model.populations.back().poisson = {{.rate_hz = 200}};
  model.populations.push_back({"glif", 20, dynamics::neuron_model("glif_psc")});
  model.populations.back().params = {{"tau_syn", 3.0},
                                     {"tau_syn_2", normal(4, 1, 1)},
                                     {"tau_syn_3", 1.0},
                                     {"spike_dependent_threshold", 1.0},
                                     {"after_spike_currents", 1.0}};
  model.populations.back().poisson = {{.rate_hz = 9000, .weight = 15, .receptor = 3}};
  const auto join = [&](uint32_t source, uint32_t target, uint32_t port) -> Projection& {
    Projection& made = model.projections.emplace_back(projection(source, target, Rule::fixed_indegree, 3));
    made.weight = 5.0;
    made.receptor = port;
    return made;
  };
  join(input, parrots, 0);
  make_plastic(join(0, parrots, 1), "stdp_synapse");
  join(0, glifs, 1);
  make_plastic(join(parrots, glifs, 2), "stdp_synapse");
  model.projections.push_back(projection(glifs, 0, Rule::fixed_outdegree, 5));
}

// Adds a sheet whose synapses, static and plastic, depend on distance.
inline void add_sheet(Model& model) {
  const auto own = static_cast<uint32_t>(model.populations.size());
  model.populations.emplace_back(driven_population("sheet", 100)).sheet =
      std::make_shared<Sheet>(Sheet{.shape = {10, 10, 1}, .edge_wrap = true});
  Projection near = projection(own, own, Rule::pairwise_bernoulli, 0);
  near.weight = 20.0;
  near.delay_ms = 1.0;
  near.spatial = std::make_shared<SpatialRule>(
      SpatialRule{.probability = DistanceFunction{.width = 0.1},
                  .delay_ms = DistanceFunction{DistanceFunction::Kind::linear, 8, 0.5},
                  .mask = Mask{0.25}});
  model.projections.push_back(near);
  model.projections.push_back(make_plastic(near, "stdp_synapse"));
  model.projections.push_back(projection(own, 0, Rule::fixed_outdegree, 5));
}

// Every kind of synapse and rule, with each switch of a rule both on and off. Its neurons are those that
// share the parameters of iaf_psc_delta, so that `set all` applies.
inline Model every_leaky_kind(uint32_t seed) {
  std::mt19937 random(seed);
  Model model{"every kind"};
  model.populations = {driven_population("exp", 600), driven_population("alpha", 333, "iaf_psc_alpha"),
                       driven_population("delta", 333, "iaf_psc_delta"), driven_population("empty", 0),
                       Population{"input", 40, dynamics::spike_source()}};
  model.populations[0].params["tau_syn_in"] = 4.0;
  model.populations[0].poisson.push_back({500, -20, 0.3});
  model.populations[0].recorded_neurons = {0, 299, 599};
  model.populations[1].params["C_m"] = normal(250, 20, 100);
  model.populations[1].currents = {{80, 2, 20}, {300, 5, 30, {1, 7, 300}}};
  std::vector<InputSpike>& spikes = model.populations[4].input_spikes;
  for (int i = 0; i < 600; ++i) spikes.push_back({1 + random() % 500, uint32_t(random() % 40)});
  std::ranges::sort(spikes);

  const auto join = [&](uint32_t source, uint32_t target, Rule rule, uint64_t count, bool repeats) {
    Projection& made = model.projections.emplace_back(projection(source, target, rule, count));
    made.allow_autapses = made.allow_multapses = repeats;
    made.weight = target == 2 ? normal(0, 0.1) : normal(0, 15);
    made.delay_ms = normal(1.5, 1, 0.1 * (1 + seed % 4));
    return &made;
  };
  for (const bool repeats : {true, false}) {
    join(0, 0, Rule::fixed_total_number, 9000, repeats);
    join(1, 1, Rule::fixed_indegree, 20, repeats);
    join(2, 2, Rule::fixed_outdegree, 9, repeats);
    join(1, 1, Rule::pairwise_bernoulli, 0, repeats)->probability = 0.02;
  }
  join(2, 2, Rule::all_to_all, 0, false)->weight = -0.003;
  join(1, 2, Rule::one_to_one, 0, true)->delay_ms = 12.0;
  join(0, 1, Rule::fixed_total_number, 500, true);
  join(4, 0, Rule::fixed_indegree, 3, true);
  join(3, 0, Rule::all_to_all, 0, true);
  std::vector<ListedSynapse> listed;
  listed.reserve(3000);
  for (int i = 0; i < 3000; ++i) {
    listed.push_back({uint32_t(random() % 333), uint32_t(random() % 600), double(random() % 90) - 40,
                      0.5 + 0.1 * double(random() % 30)});
  }
  join(2, 0, Rule::from_file, 0, true)->listed = std::make_shared<SynapseList>(listed);
  add_sensitive_populations(model);
  add_plastic_population(model, 4);
  validate(model);
  return model;
}

// The same with every other neuron, every shape of current, and a sheet.
inline Model every_kind(uint32_t seed) {
  Model model = every_leaky_kind(seed);
  add_nonlinear_populations(model, 4);
  add_populations_with_ports(model, 4);
  add_sheet(model);
  validate(model);
  return model;
}

// Every neuron fires in every step.
inline Model storm() {
  Model model{"storm"};
  model.populations = {driven_population("all", 900, "iaf_psc_delta")};
  model.populations[0].params["I_e"] = 1e6;
  model.populations[0].params["t_ref"] = 0.0;
  model.projections = {projection(0, 0, Rule::fixed_indegree, 2)};
  model.projections[0].weight = 0.1;
  model.projections[0].delay_ms = 0.8;
  validate(model);
  return model;
}

}  // namespace spikehelm::test
