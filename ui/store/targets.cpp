#include "ui/store/targets.h"

#include <set>

#include "engine/base/error.h"
#include "engine/protocol/targets.h"
#include "ui/store/variables.h"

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

std::vector<std::string> targetPatterns(const RunInfo& run) {
  constexpr size_t kMostPatterns = 24;
  std::vector<std::string> patterns = {"all", "*E", "*I"};
  for (const PopulationInfo& population : run.populations) {
    const size_t slash = population.name.find('/');
    if (slash == std::string::npos || patterns.size() == kMostPatterns) continue;
    if (std::string pattern = '*' + population.name.substr(slash); std::ranges::count(patterns, pattern) == 0)
      patterns.push_back(std::move(pattern));
  }
  std::erase_if(patterns, [&](const std::string& each) { return populationsOf(run, each).size() < 2; });
  return patterns;
}

std::vector<uint32_t> populationsOf(const RunInfo& run, const std::string& target) try {
  return find_targets(run, target);
} catch (const InputError&) {
  return {};
}

QString weightUnit(const RunInfo& run, const std::string& target) {
  QStringList units;
  for (const uint32_t p : populationsOf(run, target)) {
    const PopulationInfo& population = run.populations[p];
    if (!hasState(population)) continue;
    const char* const in_first_release = population.neuron == "iaf_psc_delta" ? "mV" : "pA";
    units << (population.weight_unit.empty() ? in_first_release : population.weight_unit.c_str());
  }
  units.removeDuplicates();
  std::ranges::sort(units, std::greater());
  return units.join(" or ");
}

}  // namespace spikehelm::ui
