#include "engine/model/plasticity.h"

#include "engine/model/distribution.h"
#include "engine/model/synapse_list.h"

namespace spikehelm {

dynamics::SynapseParameters synapse_parameters(const Projection& projection) {
  dynamics::SynapseParameters parameters{projection.synapse->parameters};
  for (const dynamics::Parameter& parameter : parameters.schema) {
    const auto given = projection.params.find(parameter.name);
    parameters.values.push_back(given != projection.params.end() ? given->second : parameter.default_value);
  }
  return parameters;
}

Range allowed_weights(const Projection& projection) {
  const dynamics::SynapseModel& model = *projection.synapse;
  return model.weight_bounds != nullptr ? model.weight_bounds(synapse_parameters(projection))
                                        : model.weight.allowed;
}

Range starting_weights(const Projection& projection) {
  if (projection.rule != Rule::from_file) return whole_weight_range(projection);
  return projection.listed->size() > 0 ? projection.listed->summary().weights : Range{};
}

Range reachable_weights(const Projection& projection) {
  const Range start = starting_weights(projection), allowed = allowed_weights(projection);
  if (!projection.synapse->learns) return start;
  if (projection.synapse->weight_bounds != nullptr) return allowed;
  const double bound = kWeightHeadroom * std::max({-start.low, start.high, 1.0});
  return {allowed.low < 0 ? -bound : 0, allowed.high > 0 ? bound : 0};
}

bool has_plastic_synapses(const Model& model) {
  return std::ranges::any_of(model.projections,
                             [](const Projection& each) { return each.synapse->plastic(); });
}

}  // namespace spikehelm
