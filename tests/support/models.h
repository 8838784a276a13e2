// Small models for tests that use the engine as a library.
#pragma once

#include "engine/model/model.h"

namespace spikehelm::test {

inline Distribution normal(double mean, double deviation,
                           double min = -std::numeric_limits<double>::infinity()) {
  return {Distribution::Kind::normal, mean, deviation, min};
}

inline Population driven_population(const std::string& name, uint32_t size,
                                    std::string_view kind = "iaf_psc_exp") {
  Population population{name, size, dynamics::neuron_model(kind)};
  population.params["V_m"] = normal(-62, 4);
  const double weight = kind == "iaf_psc_delta" ? 0.2 : kind == "iaf_psc_alpha" ? 10 : 25;
  population.poisson = {{9000, weight, 1.0}};
  return population;
}

inline Projection projection(uint32_t source, uint32_t target, Rule rule, uint64_t count) {
  Projection made{source, target, rule, count};
  made.weight = normal(20, 30);
  made.delay_ms = normal(1.5, 1, 0.1);
  return made;
}

// Adds neurons of each kind that need double precision, with wide weights of both signs under each way of
// making rows, beside ordinary ones. They hear from and talk to the model's first population.
inline void add_sensitive_populations(Model& model) {
  const std::array rules = {Rule::fixed_total_number, Rule::fixed_indegree, Rule::pairwise_bernoulli};
  const std::array<std::string_view, 3> kinds = {"iaf_psc_exp", "iaf_psc_alpha", "iaf_psc_delta"};
  for (size_t k = 0; k < kinds.size(); ++k) {
    const std::string_view kind = kinds[k];
    const auto target = static_cast<uint32_t>(model.populations.size());
    const Rule rule = rules.at(k);
    const double size = kind == "iaf_psc_delta" ? 0.01 : 1;
    Population& population =
        model.populations.emplace_back(driven_population(fmt::format("slow {}", kind), 75, kind));
    population.params["tau_m"] = kind == "iaf_psc_alpha" ? NeuronValue(normal(40, 2)) : 40.0;
    if (kind == "iaf_psc_exp") population.params["tau_syn_in"] = 4.0;
    population.currents = {{-250.1, 2, 60}, {100.3, 5, 30, {1, 7, 74}}};
    population.recorded_neurons = {7};
    for (const double sign : {1, -1}) {
      Projection& wide =
          model.projections.emplace_back(projection(0, target, rule, rule == rules[0] ? 1500 : 20));
      wide.probability = 0.03;
      wide.weight = Distribution{Distribution::Kind::lognormal, 2, 1.5};
      wide.weight_scale = sign * size;
    }
    model.projections.emplace_back(projection(0, target, Rule::fixed_outdegree, 3)).weight = -8 * size;
    model.projections.push_back(projection(target, 0, Rule::fixed_outdegree, 10));
  }
}

}  // namespace spikehelm::test
