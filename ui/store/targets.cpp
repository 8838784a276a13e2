#include "ui/store/targets.h"

#include <set>

namespace spikehelm::ui {

std::vector<std::string> stimulusTargets(const RunInfo& run) {
  std::set<uint32_t> areas;
  std::set<std::string_view> sources;  // the engine refuses a spike source's name, even if an area shares it
  for (const PopulationInfo& population : run.populations) {
    if (population.takes_input()) areas.insert(population.area);
    if (!population.takes_input()) sources.insert(population.name);
  }
  std::vector<std::string> names;
  for (const uint32_t area : areas) {
    if (!sources.contains(run.areas[area].name)) names.push_back(run.areas[area].name);
  }
  for (const PopulationInfo& population : run.populations) {
    if (population.takes_input() && population.name != run.areas[population.area].name)
      names.push_back(population.name);
  }
  return names;
}

QString weightUnit(const RunInfo& run, const std::string& target) {
  bool currents = false, jumps = false;
  for (const PopulationInfo& population : run.populations) {
    if (population.takes_input() && (population.name == target || run.areas[population.area].name == target))
      (population.neuron == "iaf_psc_delta" ? jumps : currents) = true;
  }
  return !jumps ? "pA" : currents ? "pA or mV" : "mV";
}

}  // namespace spikehelm::ui
