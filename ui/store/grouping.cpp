#include "ui/store/grouping.h"

#include <algorithm>

#include "ui/store/wording.h"

namespace spikehelm::ui {

Grouping groupingFor(const RunInfo& run) {
  return run.areas.size() == 1 ? Grouping::populations : Grouping::areas;
}

QStringList groupNames(const RunInfo& run, Grouping grouping) {
  QStringList names;
  if (grouping == Grouping::areas) {
    for (const AreaInfo& area : run.areas) names << text(area.name);
  } else {
    for (const PopulationInfo& population : run.populations)
      names << text(population.name).section('/', run.areas.size() == 1 ? -1 : 0);
  }
  return names;
}

QString groupNoun(const RunInfo& run, Grouping grouping) {
  const bool all_stand_alone = std::ranges::all_of(
      run.populations, [&](const PopulationInfo& p) { return p.name == run.areas[p.area].name; });
  return all_stand_alone || grouping == Grouping::populations ? "Population" : "Area";
}

}  // namespace spikehelm::ui
