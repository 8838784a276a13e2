#include "ui/workspaces/experiment/groups.h"

#include <numeric>

#include "engine/base/error.h"
#include "engine/protocol/command.h"
#include "ui/store/wording.h"

namespace spikehelm::ui::experiment {
namespace {

using Populations = std::vector<uint32_t>;

// Those whose outgoing projections all have that sign.
Populations withSign(const RunInfo& run, double sign) {
  std::vector<bool> has_it(run.populations.size()), has_other(run.populations.size());
  for (const PathwayInfo& projection : run.projections) {
    if (sign * projection.weight > 0) has_it[projection.source] = true;
    if (sign * projection.weight < 0) has_other[projection.source] = true;
  }
  Populations found;
  for (uint32_t p = 0; p < run.populations.size(); ++p) {
    if (has_it[p] && !has_other[p]) found.push_back(p);
  }
  return found;
}

Populations named(const RunInfo& run, const std::string& name, SpikeSources sources) try {
  return find_targets(run, name, sources);
} catch (const InputError&) {
  return {};
}

// What the names have in common at their start and at their end, with a star between.
std::string commonPattern(const RunInfo& run, const Populations& populations) {
  QString start = text(run.populations[populations.front()].name), end = start;
  for (const uint32_t p : populations) {
    const QString name = text(run.populations[p].name);
    while (!name.startsWith(start)) start.chop(1);
    while (!name.endsWith(end)) end.remove(0, 1);
  }
  return (start + '*' + end).toStdString();
}

}  // namespace

Groups::Groups(const RunInfo& run) {
  Populations all(run.populations.size());
  std::iota(all.begin(), all.end(), 0);
  list.push_back({"All", all});
  const auto addIfWide = [&](const QString& label, Populations populations) {
    if (populations.size() > 1 && populations.size() < all.size())
      list.push_back({label, std::move(populations)});
  };
  addIfWide("All excitatory", withSign(run, 1));
  addIfWide("All inhibitory", withSign(run, -1));

  std::map<std::string, Populations> by_last_name;
  std::vector<Populations> by_area(run.areas.size());
  for (const uint32_t p : all) {
    const std::string& name = run.populations[p].name;
    if (const size_t slash = name.find('/'); slash != std::string::npos)
      by_last_name[name.substr(slash)].push_back(p);
    by_area[run.populations[p].area].push_back(p);
  }
  for (auto& [name, populations] : by_last_name) addIfWide('*' + text(name), std::move(populations));

  of_area.resize(run.areas.size());
  of_population.resize(all.size());
  for (size_t area = 0; area < run.areas.size(); ++area) {
    if (by_area[area].empty()) continue;
    of_area[area] = list.size();
    if (by_area[area].size() > 1) list.push_back({text(run.areas[area].name), by_area[area]});
    for (const uint32_t p : by_area[area]) {
      of_population[p] = list.size();
      list.push_back({text(run.populations[p].name), {p}});
    }
  }
}

std::optional<size_t> Groups::find(const RunInfo& run, const std::string& name) const {
  const auto found = std::ranges::find(list, named(run, name, SpikeSources::included), &Group::populations);
  return found != list.end() ? std::optional<size_t>(found - list.begin()) : std::nullopt;
}

std::vector<Name> namesOf(const RunInfo& run, Populations populations, SpikeSources sources) {
  if (sources == SpikeSources::excluded)
    std::erase_if(populations, [&](uint32_t p) { return !run.populations[p].takes_input(); });
  if (populations.empty()) return {};
  const PopulationInfo& first = run.populations[populations.front()];
  for (const std::string& name :
       {first.name, run.areas[first.area].name, std::string("all"), commonPattern(run, populations)}) {
    if (named(run, name, sources) == populations) return {{quote_word(name), {{}, populations}}};
  }
  std::vector<Name> names;
  while (!populations.empty()) {
    const PopulationInfo& next = run.populations[populations.front()];
    const Populations area = named(run, run.areas[next.area].name, sources);
    const bool whole =
        std::ranges::binary_search(area, populations.front()) && std::ranges::includes(populations, area);
    names.push_back(whole ? Name{quote_word(run.areas[next.area].name), {{}, area}}
                          : Name{quote_word(next.name), {{}, {populations.front()}}});
    std::erase_if(populations, [&](uint32_t p) { return names.back().group.has(p); });
  }
  return names;
}

}  // namespace spikehelm::ui::experiment
