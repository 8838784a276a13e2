// Turns node populations into the model's populations.
#include "engine/model/checks.h"
#include "engine/formats/common/nest_names.h"
#include "engine/formats/sonata/file_limits.h"
#include "engine/formats/sonata/reading.h"

namespace spikehelm::sonata {
namespace {

void read_ids(Nodes& nodes) {
  const Hdf5Group& group = nodes.elements.group();
  const size_t size = nodes.elements.size();
  std::vector<double> ids;
  if (group.has("node_id")) {
    group.expect_length("node_id", size);
    ids = group.ids("node_id", {0, size});
  }
  nodes.rows_by_id.reserve(size);
  for (uint32_t row = 0; row < size; ++row) nodes.rows_by_id.emplace_back(ids.empty() ? row : ids[row], row);
  std::sort(nodes.rows_by_id.begin(), nodes.rows_by_id.end());
  for (size_t i = 1; i < size; ++i) {
    const double id = nodes.rows_by_id[i].first;
    if (id == nodes.rows_by_id[i - 1].first) group.refuse("node_id", "{} is used twice", id);
  }
}

NeuronKind kind_of(size_t row, const Attribute& type, const Attribute& model, Notes& notes) {
  const std::string model_type = to_lower(type.text(row));
  if (model_type == "virtual") return NeuronKind::spike_source;
  if (!model_type.empty() && model_type != "point_process" && model_type != "point_neuron" &&
      model_type != "point_soma") {
    type.refuse(row, "the model_type {} is not supported; use point_neuron, point_process or virtual",
                in_quotes(type.text(row)));
  }
  const std::string name = nest_name(model.text(row));
  if (name.empty()) model.refuse(row, "there is no model_template, and the model_type is not virtual");
  if (model_type.empty()) notes.add("nodes without a model_type are point neurons");
  for (const NeuronKind kind :
       {NeuronKind::iaf_psc_exp, NeuronKind::iaf_psc_alpha, NeuronKind::iaf_psc_delta}) {
    if (name == Names<NeuronKind>::all[static_cast<size_t>(kind)]) return kind;
  }
  model.refuse(
      row,
      "the neuron model {} is not supported; use nest:iaf_psc_exp, nest:iaf_psc_alpha or nest:iaf_psc_delta",
      in_quotes(model.text(row)));
}

std::vector<NeuronKind> read_kinds(Elements& elements, Notes& notes) {
  const Attribute type = elements.attribute("model_type"), model = elements.attribute("model_template");
  const Attribute processing = elements.attribute("model_processing");
  std::vector<NeuronKind> kinds(elements.size());
  for (size_t row = 0; row < kinds.size(); ++row) {
    kinds[row] = kind_of(row, type, model, notes);
    if (kinds[row] == NeuronKind::spike_source || processing.text(row).empty()) continue;
    processing.refuse(row, "the model_processing function {} is not supported",
                      in_quotes(processing.text(row)));
  }
  return kinds;
}

// A population of the model has one kind of neuron, numbered from 0.
void add_populations(Reading& reading, Nodes& nodes, const std::vector<NeuronKind>& kinds) {
  std::set<NeuronKind> present(kinds.begin(), kinds.end());
  if (present.empty()) present.insert(NeuronKind::iaf_psc_exp);
  const size_t simulated_kinds = present.size() - present.count(NeuronKind::spike_source);
  nodes.neurons.resize(kinds.size());
  for (const NeuronKind kind : present) {
    const auto position = static_cast<uint32_t>(reading.model.populations.size());
    Population& population = reading.model.populations.emplace_back();
    population.neuron = kind;
    population.name = nodes.name;
    if (population.simulated() ? simulated_kinds > 1 : simulated_kinds > 0) {
      population.name += "/" + (population.simulated() ? name_of(kind) : "virtual");
    }
    if (population.name != nodes.name) {
      population.node_population = nodes.name;
      reading.notes.list(in_quotes(nodes.name) + " mixes models, so some of its nodes are steered as",
                         in_quotes(population.name));
    }
    std::vector<uint64_t> ids;
    for (const auto& [id, row] : nodes.rows_by_id) {
      if (kinds[row] != kind) continue;
      nodes.neurons[row] = {position, population.size++};
      ids.push_back(static_cast<uint64_t>(id));
    }
    if (!ids.empty() && ids.back() != ids.size() - 1) population.node_ids = std::move(ids);
  }
}

Range allowed_for(std::string_view key) {
  if (key == "t_ref") return {0, limits::kMagnitude};
  return key == "C_m" || key.starts_with("tau_") ? Range{1 / limits::kMagnitude, limits::kMagnitude}
                                                 : kAnySign;
}

// NEST's neurons also have parameters that only plastic synapses read.
void check_parameter_name(const std::string& key, const std::string& place, Notes& notes) {
  const std::vector<std::string>& keys = neuron_parameter_keys();
  if (std::ranges::count(keys, key) > 0) return;
  if (!std::set<std::string>{"tau_minus", "tau_minus_triplet", "Ca", "tau_Ca", "beta_Ca"}.contains(key)) {
    refuse("{}: the neuron parameter {} is not supported; {}", place, in_quotes(key),
           is_other_nest_parameter(key) ? "Spikehelm has only " + join(keys) : suggest(key, keys));
  }
  notes.list("ignored neuron parameters", key);
}

using Parameters = std::map<std::string, double>;

Parameters read_parameter_file(const JsonValue& file, Notes& notes) {
  Parameters parameters;
  for (const std::string& key : file.keys()) {
    if (key == "V_min" && file.at(key).is_null()) continue;  // -Infinity, which is no bound
    if (key == "refractory_input" && !file.at(key).flag()) continue;
    check_parameter_name(key, file.file(), notes);
    parameters[key] = file.at(key).number(allowed_for(key));
  }
  return parameters;
}

void set_value(Population& population, NeuronValue& field, uint32_t index, double value) {
  if (index == 0) field = value;
  if (const auto* shared = std::get_if<double>(&field)) {
    if (*shared == value) return;
    field = std::vector<double>(population.size, *shared);
  }
  std::get<std::vector<double>>(field)[index] = value;
}

void read_parameters(Reading& reading, Nodes& nodes) {
  std::vector<Population>& populations = reading.model.populations;
  const Attribute file_name = nodes.elements.attribute("dynamics_params");
  std::map<std::string_view, Parameters> files = {{"", {}}};
  std::vector<const Parameters*> file_of(nodes.neurons.size());
  for (size_t row = 0; row < file_of.size(); ++row) {
    if (!populations[nodes.neurons[row].population].simulated()) continue;
    const auto [file, is_new] = files.try_emplace(file_name.text(row));
    if (is_new) {
      file->second =
          read_parameter_file(reading.config.parameters("point_neuron_models_dir", std::string(file->first),
                                                        file_name.place(row)),
                              reading.notes);
    }
    file_of[row] = &file->second;
  }
  if (std::ranges::count(file_of, nullptr) == std::ssize(file_of)) return;
  for (const std::string& key : nodes.elements.parameter_names()) {
    check_parameter_name(key, nodes.elements.group().place(), reading.notes);
  }

  const NeuronParameters defaults;
  NeuronParameters::fields(defaults, [&](const std::string& key, const NeuronValue& fallback) {
    const Attribute own = nodes.elements.parameter(key);
    const Range allowed = allowed_for(key);
    std::map<uint32_t, NeuronValue> values;  // by population
    bool defaulted = false;
    for (const auto& [id, row] : nodes.rows_by_id) {
      if (file_of[row] == nullptr) continue;
      const auto [position, index] = nodes.neurons[row];
      std::optional<double> value = own.number(row, allowed);
      if (const auto found = file_of[row]->find(key); !value && found != file_of[row]->end())
        value = found->second;
      defaulted = defaulted || !value;
      set_value(populations[position], values[position], index, value.value_or(std::get<double>(fallback)));
    }
    for (auto& entry : values) {
      NeuronParameters::fields(populations[entry.first].params,
                               [&](std::string_view name, NeuronValue& field) {
                                 if (name == key) field = std::move(entry.second);
                               });
    }
    if (defaulted) {
      reading.notes.list("NEST's defaults are used where a neuron has no value",
                         fmt::format("{} = {}", key, std::get<double>(fallback)));
    }
  });
}

}  // namespace

void read_nodes(Reading& reading) {
  std::set<std::string> names;
  reading.each_population("node", kNodes, [&](const std::string& name, Elements elements) {
    const Checker check(elements.group().place());
    check.name(name);
    if (!names.insert(name).second) check.refuse("an earlier file has a node population of this name");
    if (names.size() > limits::kPopulations)
      check.refuse("there are more than {} populations", limits::kPopulations);
    reading.budget.require(elements.group().place(), elements.size() * kBytesPerSelectedElement);
    elements.select({0, elements.size()});
    Nodes& nodes = reading.nodes.emplace_back(Nodes{name, std::move(elements)});
    read_ids(nodes);
    add_populations(reading, nodes, read_kinds(nodes.elements, reading.notes));
    read_parameters(reading, nodes);
  });
  if (names.empty())
    reading.config.refuse("there are no nodes; a SONATA configuration lists their files in networks.nodes");
}

}  // namespace spikehelm::sonata
