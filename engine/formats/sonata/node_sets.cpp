#include "engine/formats/sonata/node_sets.h"

#include <cmath>

#include "engine/formats/sonata/file_limits.h"

namespace spikehelm::sonata {
namespace {

void combine(Selection& into, const Selection& other, auto operation) {
  for (size_t p = 0; p < into.size(); ++p) {
    for (size_t row = 0; row < into[p].size(); ++row) into[p][row] = operation(into[p][row], other[p][row]);
  }
}

bool any(const std::vector<bool>& rows) { return std::find(rows.begin(), rows.end(), true) != rows.end(); }

bool is_id_list(const JsonValue& value) {
  return value.is_list() && std::ranges::any_of(value.items(), &JsonValue::is_number);
}

// The values that an attribute may have.
class AllowedValues {
 public:
  explicit AllowedValues(const JsonValue& values) {
    for (const JsonValue& value : values.items()) {
      if (value.is_object())
        value.refuse("operators such as $gt and $regex are not supported; list the values");
      if (value.is_text()) {
        texts_.insert(value.text());
      } else if (value.is_flag()) {
        numbers_.insert(value.flag() ? 1 : 0);
        texts_.insert(value.flag() ? "True" : "False");
        texts_.insert(value.flag() ? "true" : "false");
        texts_.insert(value.flag() ? "TRUE" : "FALSE");
      } else {
        const double number = value.number({-1e38, 1e38});
        numbers_.insert(number);
        singles_.insert(static_cast<float>(number));
      }
    }
  }

  bool matches(const Attribute& attribute, size_t row) const {
    if (attribute.is_text(row)) {
      const std::string_view text = attribute.text(row);
      if (text.empty() || texts_.contains(text)) return !text.empty();
      std::string pointed(text);
      std::ranges::replace(pointed, ',', '.');
      if (numbers_.empty() || !parse_number(attribute.is_own(row) ? text : pointed)) return false;
    }
    const std::optional<double> number = attribute.number(row);
    if (!number || std::isnan(*number)) return false;
    return numbers_.contains(*number) || (attribute.is_single_precision(row) && singles_.contains(*number));
  }

 private:
  std::set<std::string, std::less<>> texts_;
  std::set<double> numbers_, singles_;
};

}  // namespace

NodeSets::NodeSets(Reading& reading) : reading_(reading) {
  const Config& config = reading.config;
  const auto define = [&](const JsonValue& sets) {
    for (const std::string& key : sets.keys()) definitions_.emplace(key, sets.at(key));
  };
  for (const JsonValue& part : config.parts()) {
    if (const auto sets = part.find("node_sets"); sets && !sets->is_null()) define(*sets);
    const auto name = part.find("node_sets_file");
    if (!name || name->is_null()) continue;
    if (std::error_code ignored; std::filesystem::exists(config.path(*name), ignored)) {
      define(JsonValue::read(config.file(*name)));
    } else {
      absent_file_ = name;
      reading.notes.list("no node set is read from the absent file", config.path(*name).string());
    }
  }
}

std::vector<std::string> NodeSets::names() const {
  std::vector<std::string> known;
  known.reserve(reading_.nodes.size() + definitions_.size());
  for (const Nodes& nodes : reading_.nodes) known.push_back(nodes.name);
  for (const auto& definition : definitions_) known.push_back(definition.first);
  known.emplace_back("all");
  return known;
}

bool NodeSets::is_undefined(const JsonValue& choice) const {
  return choice.is_text() && !suggest(choice.text(), names()).starts_with("did you mean") &&
         std::ranges::count(names(), choice.text()) == 0;
}

Selection NodeSets::all_or_none(bool chosen) const {
  Selection selection;
  for (const Nodes& nodes : reading_.nodes) selection.emplace_back(nodes.neurons.size(), chosen);
  return selection;
}

Selection NodeSets::evaluate(const JsonValue& definition, int depth) {
  if (depth > kReferenceDepth)
    definition.refuse("node sets refer to one another more than {} deep", kReferenceDepth);
  if (definition.is_object()) return matching(definition);
  if (!definition.is_list()) return named(definition, depth);
  if (is_id_list(definition)) return with_ids(definition);
  Selection selection = all_or_none(false);
  for (const JsonValue& member : definition.items())
    combine(selection, evaluate(member, depth), std::logical_or<bool>());
  return selection;
}

Selection NodeSets::named(const JsonValue& name, int depth) {
  const std::string& text = name.text();
  if (const auto definition = definitions_.find(text); definition != definitions_.end()) {
    const auto [entry, is_new] = known_.try_emplace(text);
    std::optional<Selection>& selection = entry->second;
    if (is_new) selection = evaluate(definition->second, depth + 1);
    if (!selection) name.refuse("the node set {} contains itself", in_quotes(text));
    return *selection;
  }
  for (size_t p = 0; p < reading_.nodes.size(); ++p) {
    if (reading_.nodes[p].name != text) continue;
    Selection selection = all_or_none(false);
    selection[p].flip();
    return selection;
  }
  if (text == "all") return all_or_none(true);
  if (absent_file_) {
    name.refuse("there is no node set or population {}, and no file {} to define it", in_quotes(text),
                reading_.config.path(*absent_file_).string());
  }
  name.refuse("there is no node set or population {}; {}", in_quotes(text), suggest(text, names()));
}

Selection NodeSets::matching(const JsonValue& rules) {
  const char* population_key = rules.find("population") ? "population" : "populations";
  const auto populations = rules.find(population_key);
  Selection selection = all_or_none(!populations);
  if (populations) {
    for (const JsonValue& name : populations->items()) {
      std::vector<bool>& rows = selection[reading_.find_nodes(name.text(), name.file_and_place())];
      rows.assign(rows.size(), true);
    }
  }
  const Selection among = selection;
  for (const std::string& key : rules.keys()) {
    if (key == population_key) continue;
    const bool by_id = key == "node_id" || key == "node_ids";
    combine(selection, by_id ? with_ids(rules.at(key)) : with_attribute(key, rules.at(key), among),
            std::logical_and<bool>());
  }
  return selection;
}

Selection NodeSets::with_ids(const JsonValue& ids) const {
  Selection selection = all_or_none(false);
  for (const JsonValue& item : ids.items()) {
    const double id = item.number({0, kLargestId});
    if (id != static_cast<double>(static_cast<uint64_t>(id))) item.refuse("{} is not a whole number", id);
    for (size_t p = 0; p < selection.size(); ++p) {
      if (const auto row = reading_.nodes[p].row_of(id)) selection[p][*row] = true;
    }
  }
  return selection;
}

Selection NodeSets::with_attribute(const std::string& key, const JsonValue& values, const Selection& among) {
  const AllowedValues allowed(values);
  Selection selection = all_or_none(false);
  bool exists = false;
  for (size_t p = 0; p < selection.size(); ++p) {
    if (!any(among[p])) continue;
    const Attribute attribute = reading_.nodes[p].elements->attribute(key);
    if (!attribute.exists()) continue;
    exists = true;
    for (size_t row = 0; row < selection[p].size(); ++row)
      selection[p][row] = allowed.matches(attribute, row);
  }
  if (!exists && std::ranges::any_of(among, any)) values.refuse("none of these nodes has such an attribute");
  return selection;
}

Selection NodeSets::select(const JsonValue& user, const std::string& key, bool simulated) {
  const std::optional<JsonValue> choice = user.find(key);
  const char* sort = simulated ? "simulated" : "virtual";
  Selection selection = choice ? evaluate(*choice, 0) : all_or_none(true);
  const bool had_nodes = std::ranges::any_of(selection, any);
  for (size_t p = 0; p < selection.size(); ++p) {
    for (size_t row = 0; row < selection[p].size(); ++row) {
      if (reading_.model.populations[reading_.nodes[p].neurons[row].population].simulated() != simulated)
        selection[p][row] = false;
    }
  }
  const auto populations = std::ranges::count_if(selection, any);
  if (!choice)
    reading_.notes.add(fmt::format("{} has no {}, and so means all {} nodes", user.place(), key, sort));
  if (had_nodes && populations == 0)
    choice.value_or(user).refuse("this needs {} nodes, and chooses none", sort);
  if (!had_nodes) reading_.notes.list("no node is chosen by", user.place());
  if (choice && is_id_list(*choice) && populations > 1) {
    choice->refuse("several populations have these ids; write {{\"population\": ..., \"node_id\": [...]}}");
  }
  return selection;
}

std::map<uint32_t, std::vector<uint32_t>> NodeSets::neurons(const JsonValue& user, const std::string& key) {
  const Selection selection = select(user, key, true);
  std::map<uint32_t, std::vector<uint32_t>> chosen;
  for (size_t p = 0; p < selection.size(); ++p) {
    const Nodes& nodes = reading_.nodes[p];
    for (const auto& [id, row] : nodes.rows_by_id) {
      if (selection[p][row]) chosen[nodes.neurons[row].population].push_back(nodes.neurons[row].index);
    }
  }
  return chosen;
}

}  // namespace spikehelm::sonata
