#include "engine/protocol/targets.h"

#include <fnmatch.h>

#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm {
namespace {

std::string_view area_of(std::string_view population) { return population.substr(0, population.find('/')); }

// Only the star is special, because names may have brackets or question marks.
std::string as_glob(std::string_view pattern) {
  std::string glob;
  for (const char c : pattern) {
    if (c == '?' || c == '[' || c == '\\') glob += '\\';
    glob += c;
  }
  return glob;
}

}  // namespace

std::vector<uint32_t> find_targets(std::span<const TargetCandidate> populations, std::string_view name,
                                   SpikeSources sources) {
  const auto is_named = [&](const TargetCandidate& each) {
    return each.name == name || area_of(each.name) == name;
  };
  const bool in_model = std::ranges::any_of(populations, is_named);
  const std::string glob = name == "all" ? "*" : as_glob(name);
  const auto matches = [&](std::string_view text) {
    return fnmatch(glob.c_str(), std::string(text).c_str(), 0) == 0;
  };

  std::vector<uint32_t> targets;
  bool passed_over_source = false;
  for (uint32_t p = 0; p < populations.size(); ++p) {
    const TargetCandidate& each = populations[p];
    if (in_model ? !is_named(each) : !matches(each.name) && !matches(area_of(each.name))) continue;
    if (each.takes_input || sources == SpikeSources::included) {
      targets.push_back(p);
      continue;
    }
    if (each.name == name) refuse("{} only replays input spikes, and has no neurons", in_quotes(name));
    passed_over_source = true;
  }
  if (!targets.empty()) return targets;
  if (passed_over_source) refuse("{} only replays input spikes, and has no neurons", in_quotes(name));
  if (name.find('*') != std::string_view::npos)
    refuse("no area or population matches {}; the first population is {}", in_quotes(name),
           in_quotes(populations.empty() ? "" : populations[0].name));

  std::vector<std::string> areas, parts;
  for (const TargetCandidate& each : populations) {
    if (!each.takes_input && sources == SpikeSources::excluded) continue;
    if (areas.empty() || areas.back() != area_of(each.name)) areas.emplace_back(area_of(each.name));
    if (each.name != area_of(each.name)) parts.emplace_back(each.name);
  }
  areas.insert(areas.end(), parts.begin(), parts.end());
  refuse("unknown area or population {}; {}", in_quotes(name), suggest(name, areas));
}

std::vector<uint32_t> find_targets(const RunInfo& run, std::string_view name, SpikeSources sources) {
  std::vector<TargetCandidate> candidates;
  candidates.reserve(run.populations.size());
  for (const PopulationInfo& each : run.populations) candidates.push_back({each.name, each.takes_input()});
  return find_targets(candidates, name, sources);
}

}  // namespace spikehelm
