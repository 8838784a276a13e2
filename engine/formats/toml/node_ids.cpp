#include "engine/formats/common/file_limits.h"
#include "engine/formats/toml/keys.h"
#include "engine/formats/toml/sections.h"
#include "engine/model/checks.h"
#include "engine/model/node_names.h"

namespace spikehelm {
namespace {

using limits::kLargestId;

IdRange read_range(const TomlValue& item) {
  if (item.kind != TomlValue::Kind::list)
    return {item.whole_number(kLargestId), item.whole_number(kLargestId)};
  if (item.items.size() != 2) item.refuse("a range of node ids is [first, last]");
  return {item.items[0].whole_number(kLargestId), item.items[1].whole_number(kLargestId)};
}

}  // namespace

std::vector<IdRange> id_ranges(const Population& population) {
  std::vector<IdRange> ranges;
  if (population.node_ids.empty() && population.size > 0) ranges.push_back({0, population.size - 1});
  for (const uint64_t id : population.node_ids) {
    if (ranges.empty() || ranges.back().last + 1 != id) ranges.push_back({id, id});
    ranges.back().last = id;
  }
  return ranges;
}

void read_node_ids(const TomlValue& section, Population& population, MemoryBudget& budget) {
  if (const TomlValue* name = section.find("node_population")) {
    Checker(name->place()).name(name->text());
    if (name->text() != population.name) population.node_population = name->text();
  }
  const TomlValue* list = section.find("node_ids");
  if (list == nullptr) return;
  budget.require(list->place(), population.size * sizeof(uint64_t));
  std::vector<uint64_t> ids;
  ids.reserve(population.size);
  for (const TomlValue& item : list->list()) {
    const auto [first, last] = read_range(item);
    if (last < first || (!ids.empty() && first <= ids.back()))
      item.refuse("the node ids must be in ascending order, each once");
    if (last - first >= population.size - ids.size())
      item.refuse("there are more node ids than the population's {} neurons", population.size);
    for (uint64_t id = first; id <= last; ++id) ids.push_back(id);
  }
  if (ids.size() != population.size)
    list->refuse("there are {} node ids for {} neurons", ids.size(), population.size);
  if (!ids.empty() && ids.back() != ids.size() - 1) population.node_ids = std::move(ids);
}

void check_node_ids_differ(const Model& model, const TomlValue& root) {
  std::map<std::string, std::map<uint64_t, uint64_t>> taken;  // by node population, from last id to first
  for (size_t i = 0; i < model.populations.size(); ++i) {
    const Population& population = model.populations[i];
    const std::string& name = node_population_of(population);
    auto& ranges = taken[name];
    for (const auto [first, last] : id_ranges(population)) {
      if (const auto next = ranges.lower_bound(first); next != ranges.end() && next->second <= last) {
        root.tables("population")[i].refuse(
            "an earlier population has node {} of {} too; give each its own node_ids",
            std::max(first, next->second), in_quotes(name));
      }
      ranges[last] = first;
    }
  }
}

}  // namespace spikehelm
