#include "engine/formats/sonata/reading.h"

#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {

std::optional<uint32_t> Nodes::row_of(double id) const {
  if (id >= 0 && id < static_cast<double>(rows_by_id.size())) {
    const auto& [found, row] = rows_by_id[static_cast<size_t>(id)];
    if (found == id) return row;
  }
  const auto found = std::lower_bound(rows_by_id.begin(), rows_by_id.end(), std::pair(id, 0U));
  if (found == rows_by_id.end() || found->first != id) return std::nullopt;
  return found->second;
}

size_t Reading::find_nodes(const std::string& name, const std::string& named_at) const {
  std::vector<std::string> names;
  for (const Nodes& population : nodes) {
    if (population.name == name) return names.size();
    names.push_back(population.name);
  }
  refuse("{}: there is no node population {}; {}", named_at, in_quotes(name), suggest(name, names));
}

void Reading::each_population(const std::string& noun, uint64_t most,
                              const std::function<void(const std::string&, Elements, const Reopen&)>& visit) {
  const std::string plural = noun + "s", file_key = plural + "_file", types_key = noun + "_types_file";
  const auto networks = config.section("networks");
  const auto entries = networks.find(plural);
  if (entries == networks.end() || entries->second.is_null()) return;
  for (const JsonValue& entry : entries->second.items()) {
    if (!is_enabled(entry, notes)) continue;
    config.check_keys(entry, {file_key, types_key, "enabled"});
    std::shared_ptr<const Table> types;
    if (const auto name = entry.find(types_key); name && !name->is_null()) {
      types = std::make_shared<Table>(config.file(*name), std::vector{noun + "_type_id"}, budget);
    }
    const auto open = [this, plural, file = config.file(entry.at(file_key))] {
      return Hdf5Group(file, budget).group(plural);
    };
    const Hdf5Group all = open();
    for (const std::string& name : all.members()) {
      Elements elements(all, name, noun, types, most);
      most -= elements.size();
      visit(name, std::move(elements), [=] { return Elements(open(), name, noun, types, kEdges); });
    }
  }
}

void Reading::add_correction(const std::string& sentence) {
  if (std::ranges::count(model.corrections, sentence) == 0) model.corrections.push_back(sentence);
}

std::string nest_name(std::string_view model_template) {
  const std::string name = to_lower(model_template);
  return name.starts_with("nest:") ? name.substr(5) : name;
}

}  // namespace spikehelm::sonata
