// The sets of populations that the controls act on, and what commands call them.
#pragma once

#include <QString>
#include <algorithm>
#include <optional>

#include "engine/protocol/targets.h"

namespace spikehelm::ui::experiment {

struct Group {
  QString label;
  std::vector<uint32_t> populations;  // in order; none is empty

  bool has(uint32_t population) const { return std::ranges::binary_search(populations, population); }
};

// Places in Groups::list.
struct Selection {
  size_t source = 0, target = 0;

  bool operator==(const Selection&) const = default;
};

// The list has the whole network first. Then come the excitatory and the inhibitory populations, those that
// share a name across areas, the areas and the single populations.
struct Groups {
  Groups() = default;
  explicit Groups(const RunInfo& run);

  // The group that a command's name or pattern stands for, if there is one.
  std::optional<size_t> find(const RunInfo& run, const std::string& name) const;

  std::vector<Group> list;
  std::vector<size_t> of_area, of_population;
};

struct Name {
  std::string word;  // quoted for a command
  Group group;
};

// Few names or patterns that stand for exactly those populations. With SpikeSources::excluded, the spike
// sources among them are passed over.
std::vector<Name> namesOf(const RunInfo& run, std::vector<uint32_t> populations, SpikeSources sources);

}  // namespace spikehelm::ui::experiment
