#include "engine/dynamics/neuron_model.h"

namespace spikehelm::dynamics {

const Parameter* NeuronModel::find(Role role) const {
  const auto found = std::ranges::find(parameters, role, &Parameter::role);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter* NeuronModel::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::vector<std::string> NeuronModel::parameter_names() const {
  std::vector<std::string> names;
  for (const Parameter& parameter : parameters) {
    if (parameter.list.empty()) names.emplace_back(parameter.name);  // files give a list as a whole
  }
  return names;
}

}  // namespace spikehelm::dynamics
