// Turns node populations into the model's populations.
#include "engine/formats/common/nest_names.h"
#include "engine/formats/sonata/file_limits.h"
#include "engine/formats/sonata/reading.h"
#include "engine/model/checks.h"
#include "engine/model/parameter_lists.h"
#include "engine/model/parameters.h"

namespace spikehelm::sonata {
namespace {

using dynamics::NeuronModel;

void read_ids(Nodes& nodes) {
  const Hdf5Group& group = nodes.elements->group();
  const size_t size = nodes.elements->size();
  std::vector<double> ids;
  if (group.has("node_id")) {
    group.expect_length("node_id", size);
    ids = group.ids("node_id", {0, size});
  }
  nodes.rows_by_id.reserve(size);
  for (uint32_t row = 0; row < size; ++row) nodes.rows_by_id.emplace_back(ids.empty() ? row : ids[row], row);
  nodes.ids_are_rows =
      std::ranges::all_of(nodes.rows_by_id, [](auto node) { return node.first == node.second; });
  std::sort(nodes.rows_by_id.begin(), nodes.rows_by_id.end());
  const auto twice = std::ranges::adjacent_find(nodes.rows_by_id, {}, [](auto node) { return node.first; });
  if (twice != nodes.rows_by_id.end()) group.refuse("node_id", "{} is used twice", twice->first);
}

const NeuronModel* model_of(size_t row, const Attribute& type, const Attribute& model, Notes& notes) {
  const std::string model_type = to_lower(type.text(row));
  if (model_type == "virtual") return dynamics::spike_source();
  if (!model_type.empty() && model_type != "point_process" && model_type != "point_neuron" &&
      model_type != "point_soma") {
    type.refuse(row, "the model_type {} is not supported; use point_neuron, point_process or virtual",
                in_quotes(type.text(row)));
  }
  const std::string name = nest_name(model.text(row));
  if (name.empty()) model.refuse(row, "there is no model_template, and the model_type is not virtual");
  if (model_type.empty()) notes.add("nodes without a model_type are point neurons");
  if (const NeuronModel* found = dynamics::find_neuron_model(name); found != nullptr && found->simulated())
    return found;
  std::vector<std::string> supported;
  for (const NeuronModel* each : dynamics::neuron_models()) {
    if (each->simulated()) supported.push_back(fmt::format("nest:{}", each->name));
  }
  model.refuse(row, "the neuron model {} is not supported; use {}", in_quotes(model.text(row)),
               join(supported, " or "));
}

std::vector<const NeuronModel*> read_kinds(Elements& elements, Notes& notes) {
  const Attribute type = elements.attribute("model_type"), model = elements.attribute("model_template");
  const Attribute processing = elements.attribute("model_processing");
  std::vector<const NeuronModel*> kinds(elements.size());
  for (size_t row = 0; row < kinds.size(); ++row) {
    kinds[row] = model_of(row, type, model, notes);
    if (!kinds[row]->simulated() || processing.text(row).empty()) continue;
    processing.refuse(row, "the model_processing function {} is not supported",
                      in_quotes(processing.text(row)));
  }
  return kinds;
}

// A population of the model has one kind of neuron, numbered from 0.
void add_populations(Reading& reading, Nodes& nodes, const std::vector<const NeuronModel*>& kinds) {
  std::set<const NeuronModel*> present(kinds.begin(), kinds.end());
  if (present.empty()) present.insert(dynamics::default_neuron_model());
  const size_t simulated_kinds = present.size() - present.count(dynamics::spike_source());
  nodes.neurons.resize(kinds.size());
  for (const NeuronModel* kind : dynamics::neuron_models()) {
    if (!present.contains(kind)) continue;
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

// NEST's neurons also have parameters that are only for kinds of plasticity that Spikehelm lacks.
void ignore_or_refuse(const std::string& key, const NeuronModel& model, const std::string& place,
                      Notes& notes) {
  if (!std::set<std::string>{"tau_minus_triplet", "Ca", "tau_Ca", "beta_Ca"}.contains(key))
    refuse("{}: {}", place, unsupported_parameter(key, model));
  notes.list("ignored neuron parameters", key);
}

using Parameters = std::map<std::string, double>;

// Files give a list as a whole, so they cannot name its entries.
const dynamics::Parameter* find_by_key(const NeuronModel& model, const std::string& key) {
  const dynamics::Parameter* parameter = model.find(key);
  return parameter != nullptr && parameter->list.empty() ? parameter : nullptr;
}

void read_list(const JsonValue& given, const dynamics::Parameter& list, Parameters& parameters) {
  const std::vector<JsonValue> items = given.items();
  const std::span<const dynamics::Parameter> entries = entries_of(list);
  if (items.size() > entries.size())
    given.refuse("it has {} entries, and the limit is {}", items.size(), entries.size());
  parameters[std::string(list.name)] = static_cast<double>(items.size());
  for (size_t i = 0; i < items.size(); ++i)
    parameters[std::string(entries[i].name)] = items[i].number(entries[i].allowed);
}

Parameters read_parameter_file(const JsonValue& file, const NeuronModel& model, Notes& notes) {
  Parameters parameters;
  for (const std::string& key : file.keys()) {
    if (key == "V_min" && file.at(key).is_null()) continue;  // -Infinity, which is no bound
    if (key == "refractory_input" && !file.at(key).flag()) continue;
    const JsonValue value = file.at(key);
    const dynamics::Parameter* parameter = find_by_key(model, key);
    if (parameter == nullptr) {
      ignore_or_refuse(key, model, file.file(), notes);
      value.number(kAnySign);
    } else if (parameter->role == dynamics::Role::list_length) {
      read_list(value, *parameter, parameters);
    } else if (parameter->role == dynamics::Role::flag && !value.is_number()) {
      parameters[key] = value.flag() ? 1 : 0;
    } else {
      parameters[key] = value.number(parameter->allowed);
    }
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

std::string describe_default(const dynamics::Parameter& parameter) {
  if (parameter.role == dynamics::Role::flag)
    return fmt::format("{} = {}", parameter.name, parameter.default_value != 0);
  if (parameter.role != dynamics::Role::list_length)
    return fmt::format("{} = {}", parameter.name, parameter.default_value);
  std::vector<std::string> values;
  for (const dynamics::Parameter& entry :
       entries_of(parameter).first(static_cast<size_t>(parameter.default_value)))
    values.push_back(fmt::format("{}", entry.default_value));
  return fmt::format("{} = [{}]", parameter.name, join(values));
}

// A node's own value comes before that in its file, and that before the default.
void read_parameter(Reading& reading, Nodes& nodes, uint32_t position, const dynamics::Parameter& parameter,
                    std::span<const Parameters* const> file_of) {
  Population& population = reading.model.populations[position];
  const std::string key(parameter.name);
  const Attribute own = nodes.elements->parameter(key);
  NeuronValue& field = population.params[key];
  bool defaulted = false;
  for (const auto& [id, row] : nodes.rows_by_id) {
    const auto [owner, index] = nodes.neurons[row];
    if (owner != position) continue;
    std::optional<double> value = own.number(row, parameter.allowed);
    if (const auto found = file_of[row]->find(key); !value && found != file_of[row]->end())
      value = found->second;
    defaulted = defaulted || !value;
    set_value(population, field, index, value.value_or(parameter.default_value));
  }
  if (defaulted && parameter.list.empty() && parameter.name != dynamics::kTauMinus.name)
    reading.notes.list("NEST's defaults are used where a neuron has no value", describe_default(parameter));
}

void read_parameters(Reading& reading, Nodes& nodes) {
  const std::vector<Population>& populations = reading.model.populations;
  const Attribute file_name = nodes.elements->attribute("dynamics_params");
  std::map<uint32_t, std::map<std::string_view, Parameters>> files;  // by simulated population, then name
  std::vector<const Parameters*> file_of(nodes.neurons.size());
  for (size_t row = 0; row < file_of.size(); ++row) {
    const uint32_t p = nodes.neurons[row].population;
    if (!populations[p].simulated()) continue;
    const auto [file, is_new] = files[p].try_emplace(file_name.text(row));
    if (is_new && !file->first.empty()) {
      file->second =
          read_parameter_file(reading.config.parameters("point_neuron_models_dir", std::string(file->first),
                                                        file_name.place(row)),
                              *populations[p].neuron, reading.notes);
    }
    file_of[row] = &file->second;
  }
  if (files.empty()) return;
  // Nodes of several models share their columns, so it is enough that one of the models has the parameter.
  for (const std::string& key : nodes.elements->parameter_names()) {
    const std::string place = nodes.elements->group().place();
    bool known = false;
    for (const auto& [p, unused] : files) {
      const dynamics::Parameter* parameter = find_by_key(*populations[p].neuron, key);
      known = known || parameter != nullptr;
      if (parameter != nullptr && parameter->role == dynamics::Role::list_length)
        refuse("{}: {} is a list, and is supported only in a dynamics_params file", place, key);
    }
    if (!known) ignore_or_refuse(key, *populations[files.begin()->first].neuron, place, reading.notes);
  }
  for (const auto& [p, unused] : files) {
    for (const dynamics::Parameter& parameter : populations[p].neuron->parameters)
      read_parameter(reading, nodes, p, parameter, file_of);
  }
}

}  // namespace

// Checkpoints of static networks were written without tau_minus, and must go on fitting their models.
void drop_unused_tau_minus(Model& model, Notes& notes) {
  std::vector<bool> learns(model.populations.size());
  for (const Projection& projection : model.projections) {
    if (projection.synapse->learns) learns[projection.target] = true;
  }
  const dynamics::Parameter& tau = dynamics::kTauMinus;
  for (size_t p = 0; p < learns.size(); ++p) {
    Population& population = model.populations[p];
    if (learns[p]) continue;
    if (value_of(population, tau) != NeuronValue(tau.default_value))
      notes.list("ignored neuron parameters", std::string(tau.name));
    population.params.erase(std::string(tau.name));
  }
}

void read_nodes(Reading& reading) {
  std::set<std::string> names;
  reading.each_population(
      "node", kNodes, [&](const std::string& name, Elements elements, const Reading::Reopen&) {
        const Checker check(elements.group().place());
        check.name(name);
        if (!names.insert(name).second) check.refuse("an earlier file has a node population of this name");
        if (names.size() > limits::kPopulations)
          check.refuse("there are more than {} populations", limits::kPopulations);
        reading.budget.require(elements.group().place(), elements.size() * kBytesPerSelectedElement);
        elements.select({0, elements.size()});
        Nodes& nodes = reading.nodes.emplace_back(Nodes{name, std::move(elements)});
        read_ids(nodes);
        add_populations(reading, nodes, read_kinds(*nodes.elements, reading.notes));
        read_parameters(reading, nodes);
      });
  if (names.empty())
    reading.config.refuse("there are no nodes; a SONATA configuration lists their files in networks.nodes");
}

}  // namespace spikehelm::sonata
