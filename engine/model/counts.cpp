#include "engine/model/counts.h"

#include <algorithm>
#include <cmath>

#include "engine/model/spatial_rule.h"
#include "engine/model/synapse_list.h"

namespace spikehelm {
namespace {

uint64_t saturating_product(uint64_t a, uint64_t b) {
  return b != 0 && a > UINT64_MAX / b ? UINT64_MAX : a * b;
}

}  // namespace

uint64_t recorded_count(const Model& model) {
  uint64_t count = 0;
  for (const Population& population : model.populations) count += population.recorded_neurons.size();
  return count;
}

uint64_t neuron_count(const Model& model) {
  uint64_t count = 0;
  for (const Population& population : model.populations) {
    if (population.simulated()) count += population.size;
  }
  return count;
}

uint64_t pair_count(const Model& model, const Projection& projection) {
  const uint64_t sources = model.populations.at(projection.source).size;
  const uint64_t targets = model.populations.at(projection.target).size;
  return sources * targets - (skips_self(projection) ? targets : 0);
}

uint64_t synapse_count(const Model& model, const Projection& projection) {
  const uint64_t sources = model.populations.at(projection.source).size;
  const uint64_t targets = model.populations.at(projection.target).size;
  switch (projection.rule) {
    case Rule::fixed_total_number:
      return projection.count;
    case Rule::fixed_indegree:
      return saturating_product(projection.count, targets);
    case Rule::fixed_outdegree:
      return saturating_product(projection.count, sources);
    case Rule::pairwise_bernoulli: {
      const bool by_distance = projection.spatial && projection.spatial->chooses_pairs();
      const double probability = by_distance ? rough_probability(model, projection) : projection.probability;
      return static_cast<uint64_t>(
          std::round(probability * static_cast<double>(pair_count(model, projection))));
    }
    case Rule::all_to_all:
      return pair_count(model, projection);
    case Rule::one_to_one:
      return skips_self(projection) ? 0 : targets;
    case Rule::from_file:
      return projection.listed ? projection.listed->size() : 0;
  }
  fail("unknown connection rule");
}

uint64_t synapse_count(const Model& model) {
  uint64_t count = 0;
  for (const Projection& projection : model.projections) {
    count += std::min(synapse_count(model, projection), UINT64_MAX - count);
  }
  return count;
}

}  // namespace spikehelm
