// Small models for tests that use the engine as a library.
#pragma once

#include "engine/model/model.h"

namespace spikehelm::test {

inline Distribution normal(double mean, double deviation,
                           double min = -std::numeric_limits<double>::infinity()) {
  return {Distribution::Kind::normal, mean, deviation, min};
}

inline Population driven_population(const std::string& name, uint32_t size,
                                    NeuronKind kind = NeuronKind::iaf_psc_exp) {
  Population population{name, size, kind};
  population.params.V_m = normal(-62, 4);
  const double weight = kind == NeuronKind::iaf_psc_delta ? 0.2 : kind == NeuronKind::iaf_psc_alpha ? 10 : 25;
  population.poisson = {{9000, weight, 1.0}};
  return population;
}

inline Projection projection(uint32_t source, uint32_t target, Rule rule, uint64_t count) {
  Projection made{source, target, rule, count};
  made.weight = normal(20, 30);
  made.delay_ms = normal(1.5, 1, 0.1);
  return made;
}

}  // namespace spikehelm::test
