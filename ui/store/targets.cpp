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
  QStringList units;
  for (const PopulationInfo& population : run.populations) {
    if (!population.takes_input() || (population.name != target && run.areas[population.area].name != target))
      continue;
    const char* const in_first_release = population.neuron == "iaf_psc_delta" ? "mV" : "pA";
    units << (population.weight_unit.empty() ? in_first_release : population.weight_unit.c_str());
  }
  units.removeDuplicates();
  std::ranges::sort(units, std::greater());
  return units.isEmpty() ? "pA" : units.join(" or ");
}

}  // namespace spikehelm::ui
