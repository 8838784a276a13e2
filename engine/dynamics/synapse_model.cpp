#include "engine/dynamics/synapse_model.h"

namespace spikehelm::dynamics {

std::vector<std::string> SynapseModel::parameter_names() const {
  std::vector<std::string> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  return names;
}

}  // namespace spikehelm::dynamics
