// How large a model is, without building it. Counts stop at UINT64_MAX and never wrap.
#pragma once

#include <cstdint>

#include "engine/model/model.h"

namespace spikehelm {

// Simulated neurons, and so without spike sources.
uint64_t neuron_count(const Model& model);

// The neurons whose membrane potentials are recorded.
uint64_t recorded_count(const Model& model);

// Whether the projection joins a population to itself and a neuron must not be its own target.
inline bool skips_self(const Projection& projection) {
  return !projection.allow_autapses && projection.source == projection.target;
}

// The pairs of source and target that the projection may join.
uint64_t pair_count(const Model& model, const Projection& projection);

// Exact, except for pairwise_bernoulli, where it is the rounded expectation. If its pairs depend on distance,
// that ignores the edges, and network/space.h has a closer one.
uint64_t synapse_count(const Model& model, const Projection& projection);
uint64_t synapse_count(const Model& model);

}  // namespace spikehelm
