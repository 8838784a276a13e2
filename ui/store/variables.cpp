#include "ui/store/variables.h"

#include <algorithm>

namespace spikehelm::ui {

bool hasState(const PopulationInfo& population) {
  return population.takes_input() && population.neuron != "parrot_neuron";
}

std::vector<VariableInfo> variablesOf(const RunInfo& run, uint32_t population) {
  if (run.variables.empty() && hasState(run.populations[population])) return {{population, "V_m", "mV"}};
  std::vector<VariableInfo> own;
  std::ranges::copy_if(run.variables, std::back_inserter(own),
                       [&](const VariableInfo& each) { return each.population == population; });
  return own;
}

VariableInfo variableOf(const RunInfo& run, ProbedNeuron probe) {
  const std::vector<VariableInfo> own = variablesOf(run, probe.population);
  return probe.variable < own.size() ? own[probe.variable] : VariableInfo{probe.population, "unknown", ""};
}

}  // namespace spikehelm::ui
