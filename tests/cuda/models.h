#pragma once

#include <random>

#include "engine/formats/load.h"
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

// Every kind of neuron, synapse, input and rule, with each switch of a rule both on and off.
inline Model every_kind(uint32_t seed) {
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
