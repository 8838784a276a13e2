#include "engine/formats/toml/sections.h"

#include "engine/formats/common/nest_names.h"
#include "engine/formats/toml/keys.h"
#include "engine/formats/toml/space.h"
#include "engine/model/checks.h"
#include "engine/model/variables.h"

namespace spikehelm {
namespace {

using Kind = TomlValue::Kind;

const Keys kNeuronKeys = {"params", "poisson", "current", "record_V_m", "record_variables"};
const Keys kSourceKeys = {"file", "spikes", "file_population", "first_id"};
const Keys kPopulationKeys = [] {
  Keys keys = {"name",     "size",      "neuron",   "expected_rate_hz", "node_population",
               "node_ids", "positions", "tile_size"};
  keys.insert(keys.end(), kNeuronKeys.begin(), kNeuronKeys.end());
  keys.insert(keys.end(), kSourceKeys.begin(), kSourceKeys.end());
  return keys;
}();
const Keys kProjectionKeys = {"source",
                              "target",
                              "rule",
                              "weight",
                              "delay",
                              "N",
                              "indegree",
                              "outdegree",
                              "p",
                              "file",
                              "weight_scale",
                              "allow_autapses",
                              "allow_multapses",
                              "synapse",
                              "params",
                              "record_weights",
                              "receptor_type",
                              "mask",
                              "seed"};

void forbid(const TomlValue& section, const Keys& keys, std::string_view reason) {
  for (const std::string& key : keys) {
    if (const TomlValue* found = section.find(key)) found->refuse("'{}' {}", key, reason);
  }
}

Distribution read_distribution(const TomlValue& value) {
  const auto& kinds = Names<Distribution::Kind>::all;
  value.allow_keys(Keys(kinds.begin(), kinds.end()));
  if (value.items.size() != 1) {
    value.refuse("{} needs one distribution, as in {{ normal = {{ mean = 1.0, std = 0.1 }} }}",
                 in_quotes(value.key));
  }
  const TomlValue& given = value.items[0];
  Distribution distribution{parse_name<Distribution::Kind>(given.key)};
  if (distribution.kind == Distribution::Kind::uniform) {
    given.allow_keys(Keys{"min", "max"});
    distribution.min = 0;
    distribution.max = 1;
  } else {
    given.allow_keys(Keys{"mean", "std", "min", "max"});
  }
  distribution.mean = given.number_or("mean", distribution.mean);
  distribution.std = given.number_or("std", distribution.std);
  distribution.min = given.number_or("min", distribution.min);
  distribution.max = given.number_or("max", distribution.max);
  return distribution;
}

SynapseValue read_synapse_value(const TomlValue& value) {
  if (value.kind == Kind::table) return read_distribution(value);
  return value.number();
}

// As in NEST, 1 and 0 do as well as true and false.
NeuronValue read_flag(const TomlValue& value) {
  const auto read = [](const TomlValue& one) {
    if (one.kind == Kind::integer || one.kind == Kind::real) return one.number();
    return one.boolean() ? 1.0 : 0.0;
  };
  if (value.kind == Kind::array) return value.numbers();
  if (value.kind != Kind::list) return read(value);
  std::vector<double> flags(value.items.size());
  std::ranges::transform(value.items, flags.begin(), read);
  return flags;
}

const dynamics::NeuronModel* read_neuron_model(const TomlValue& section) {
  const TomlValue* name = section.find("neuron");
  if (name == nullptr) return dynamics::default_neuron_model();
  const dynamics::NeuronModel* model = dynamics::find_neuron_model(to_lower(trim(name->text())));
  if (model == nullptr) name->refuse("{}", unsupported_neuron_model(trim(name->text())));
  return model;
}

void read_parameters(const TomlValue& section, Population& population) {
  forbid(section, kPopulationKeys, "belongs to the population; move it above [population.params]");
  const dynamics::NeuronModel& model = *population.neuron;
  const Keys keys = model.parameter_names();
  for (const TomlValue& item : section.items) {
    if (is_other_nest_parameter(item.key) && std::ranges::count(keys, to_lower(item.key), to_lower) == 0)
      item.refuse("{}", unsupported_parameter(item.key, model));
  }
  section.allow_keys(keys);
  for (const dynamics::Parameter& parameter : model.parameters) {
    const TomlValue* given = section.find(parameter.name);
    if (given == nullptr) continue;
    if (parameter.role == dynamics::Role::ignored) given->refuse("{} has no {}", model.name, parameter.name);
    if (parameter.role == dynamics::Role::list_length) {
      read_parameter_list(*given, parameter, population);
      continue;
    }
    population.params.emplace(parameter.name, parameter.role == dynamics::Role::flag
                                                  ? read_flag(*given)
                                                  : read_neuron_value(*given));
  }
}

std::vector<uint32_t> read_neurons(const TomlValue& list, uint32_t size) {
  std::vector<uint32_t> neurons;
  for (const TomlValue& item : list.list()) {
    neurons.push_back(item.whole_number(limits::kNeurons));
    if (neurons.back() < size) continue;
    item.refuse("{} has neuron {}, but the population has {} neurons, counted from 0", in_quotes(list.key),
                neurons.back(), size);
  }
  std::sort(neurons.begin(), neurons.end());
  if (const auto twice = std::adjacent_find(neurons.begin(), neurons.end()); twice != neurons.end()) {
    list.refuse("{} has neuron {} twice", in_quotes(list.key), *twice);
  }
  return neurons;
}

std::optional<uint32_t> read_receptor(const TomlValue& section) {
  const TomlValue* port = section.find("receptor_type");
  if (port == nullptr) return std::nullopt;
  return static_cast<uint32_t>(port->whole_number(UINT32_MAX));
}

PoissonDrive read_poisson(const TomlValue& section) {
  section.allow_keys(Keys{"rate_hz", "weight", "delay", "start", "stop", "rate_times", "rate_values",
                          "amplitude", "frequency", "phase", "receptor_type"});
  PoissonDrive drive;
  drive.receptor = read_receptor(section);
  drive.weight = section.number_or("weight", drive.weight);
  drive.delay_ms = section.number_or("delay", drive.delay_ms);
  drive.start_ms = section.number_or("start", 0);
  if (const double stop = section.number_or("stop", limits::kDurationMs); !(stop >= limits::kDurationMs))
    drive.stop_ms = stop;
  if (section.find("rate_times") != nullptr || section.find("rate_values") != nullptr) {
    forbid(section, {"rate_hz", "amplitude", "frequency", "phase"},
           "cannot be given with rate_times and rate_values; list two inputs to add them");
    drive.rate_times_ms = section.require("rate_times").numbers();
    drive.rate_values_hz = section.require("rate_values").numbers();
    return drive;
  }
  drive.rate_hz = section.require("rate_hz").number();
  if (section.find("amplitude") == nullptr) {
    forbid(section, {"frequency", "phase"}, "describes a sine, which also needs an amplitude in Hz");
    return drive;
  }
  drive.amplitude_hz = section.require("amplitude").number();
  drive.frequency_hz = section.require("frequency").number();
  drive.phase_degrees = section.number_or("phase", 0);
  return drive;
}

// The keys say which of NEST's generators it is.
void read_current_shape(const TomlValue& section, Current& current) {
  const auto has_any = [&](const Keys& keys) {
    return std::ranges::any_of(keys, [&](const std::string& key) { return section.find(key) != nullptr; });
  };
  const Keys noise = {"mean", "std", "dt"}, sine = {"frequency", "phase", "offset"};
  if (has_any({"amplitude_times", "amplitude_values"})) {
    for (const Keys& keys : {Keys{"amplitude"}, noise, sine})
      forbid(section, keys,
             "cannot be given with amplitude_times and amplitude_values; list two currents to add them");
    current.amplitude_times_ms = section.require("amplitude_times").numbers();
    current.amplitude_values_pa = section.require("amplitude_values").numbers();
  } else if (has_any(noise)) {
    for (const Keys& keys : {Keys{"amplitude"}, sine})
      forbid(section, keys,
             "cannot be given with the mean, std and dt of noise; list two currents to add them");
    current.amplitude_pa = section.number_or("mean", 0);
    current.std_pa = section.require("std").number();
    current.noise_dt_ms = section.number_or("dt", 0);
    if (const TomlValue* dt = section.find("dt"); dt != nullptr && !(dt->number() > 0))
      dt->refuse("'dt' must be above 0");
  } else {
    current.amplitude_pa = section.require("amplitude").number();
    if (!has_any(sine)) return;
    const TomlValue& frequency = section.require("frequency");
    if (!(frequency.number() > 0))
      frequency.refuse("'frequency' must be above 0; leave it out for a constant current");
    current.frequency_hz = frequency.number();
    current.phase_degrees = section.number_or("phase", 0);
    current.offset_pa = section.number_or("offset", 0);
  }
}

Current read_current(const TomlValue& section, uint32_t size) {
  forbid(section, {"std_mod", "origin", "allow_offgrid_times"},
         "is a parameter of NEST's generators that is not supported");
  section.allow_keys(Keys{"amplitude", "start", "stop", "neurons", "amplitude_times", "amplitude_values",
                          "frequency", "phase", "offset", "mean", "std", "dt"});
  Current current{0, section.number_or("start", 0),
                  std::min(section.number_or("stop", limits::kDurationMs), limits::kDurationMs)};
  read_current_shape(section, current);
  if (const TomlValue* neurons = section.find("neurons")) {
    current.neurons = read_neurons(*neurons, size);
    if (current.neurons.empty()) neurons->refuse("'neurons' is empty; leave it out to reach every neuron");
  }
  return current;
}

void read_recorded_variables(const TomlValue& list, Population& population) {
  if (population.recorded_neurons.empty() && !list.list().empty())
    list.refuse("{} needs record_V_m, which chooses the neurons", in_quotes(list.key));
  for (const TomlValue& item : list.list()) {
    const std::string& name = item.text();
    try {
      add_recorded_variable(population, trim(name));
    } catch (const InputError& error) {
      item.refuse("{}", error.what());
    }
  }
}

uint32_t find_population(const TomlValue& name, const PopulationIndex& populations) {
  if (const auto found = populations.find(name.text()); found != populations.end()) return found->second;
  Keys names;
  std::vector<uint32_t> in_other_case;
  for (const auto& [known, index] : populations) {
    names.push_back(known);
    if (to_lower(known) == to_lower(name.text())) in_other_case.push_back(index);
  }
  if (in_other_case.size() == 1) return in_other_case[0];
  name.refuse("unknown population {}; {}", in_quotes(name.text()), suggest(name.text(), names));
}

void check_rule_keys(const TomlValue& section, Rule rule) {
  for (size_t i = 0; i < Names<Rule>::all.size(); ++i) {
    const auto other = static_cast<Rule>(i);
    const TomlValue* found = other == rule ? nullptr : section.find(key_of(other));
    // Validation knows which rules take a p that depends on distance.
    if (found == nullptr || (other == Rule::pairwise_bernoulli && is_distance_function(found))) continue;
    found->refuse("'{}' belongs to the rule {}, and this projection's rule is {}", key_of(other),
                  name_of(other), name_of(rule));
  }
}

const dynamics::SynapseModel* read_synapse_model(const TomlValue& section) {
  const TomlValue* name = section.find("synapse");
  if (name == nullptr) return dynamics::default_synapse_model();
  const dynamics::SynapseModel* model = dynamics::find_synapse_model(to_lower(trim(name->text())));
  if (model == nullptr) name->refuse("{}", unsupported_synapse_model(name->text()));
  return model;
}

void read_synapse_parameters(const TomlValue& section, Projection& projection) {
  forbid(section, {"weight", "delay", "weight_scale", "record_weights", "receptor_type"},
         "belongs to the projection; move it above [projection.params]");
  forbid(section, {std::string(dynamics::kTauMinus.name)},
         "belongs to the target neuron; move it under [population.params]");
  const dynamics::SynapseModel& model = *projection.synapse;
  if (model.parameters.empty() && !section.items.empty())
    section.items[0].refuse("{} has no {}; give the projection a plastic 'synapse'", model.name,
                            in_quotes(section.items[0].key));
  const Keys keys = model.parameter_names();
  if (section.kind != Kind::table) section.refuse("'params' must be a table, as in [projection.params]");
  for (const TomlValue& item : section.items) {
    // The Tsodyks synapses have both U and u, so an exact match comes first.
    auto name = std::ranges::find(keys, item.key);
    if (name == keys.end()) name = std::ranges::find(keys, to_lower(item.key), to_lower);
    if (name == keys.end())
      item.refuse("{} has no parameter {}; it has only {}", model.name, in_quotes(item.key), join(keys));
    if (item.kind == Kind::table || item.kind == Kind::list || item.kind == Kind::array)
      item.refuse("{} must be one number for the whole projection", in_quotes(item.key));
    Checker(item.place()).number(*name, item.number(), model.parameters[name - keys.begin()].allowed);
    if (!projection.params.emplace(*name, item.number()).second)
      item.refuse("{} is given twice", in_quotes(*name));
  }
}

}  // namespace

NeuronValue read_neuron_value(const TomlValue& value) {
  if (value.kind == Kind::table) return read_distribution(value);
  if (value.kind != Kind::list && value.kind != Kind::array) return value.number();
  return value.numbers();
}

Population read_population(const TomlValue& section, TableContext& context) {
  const dynamics::NeuronModel* neuron = read_neuron_model(section);
  forbid(section, neuron->parameter_names(),
         "is a parameter of the neuron; move it under [population.params]");
  section.allow_keys(kPopulationKeys);
  const TomlValue& name = section.require("name");
  Checker(name.place()).name(name.text());
  Population population{name.text()};
  read_size_and_positions(section, population, context);
  population.neuron = neuron;
  read_node_ids(section, population, context.budget);
  if (const TomlValue* size = section.find("tile_size"))
    population.tile_size = size->whole_number(UINT32_MAX);
  population.expected_rate_hz = section.number_or("expected_rate_hz", population.expected_rate_hz);
  if (!population.simulated()) {
    forbid(section, kNeuronKeys, "does not belong to a spike_source");
    population.input_spikes = read_spike_list(section, population, context);
    return population;
  }
  forbid(section, kSourceKeys, "needs neuron = \"spike_source\"");
  if (const TomlValue* params = section.find("params")) read_parameters(*params, population);
  for (const TomlValue& drive : section.tables("poisson")) population.poisson.push_back(read_poisson(drive));
  for (const TomlValue& current : section.tables("current")) {
    population.currents.push_back(read_current(current, population.size));
  }
  if (const TomlValue* recorded = section.find("record_V_m")) {
    population.recorded_neurons = read_neurons(*recorded, population.size);
  }
  if (const TomlValue* names = section.find("record_variables")) read_recorded_variables(*names, population);
  return population;
}

Projection read_projection(const TomlValue& section, const Model& model, const PopulationIndex& populations,
                           TableContext& context) {
  // This comes first, since the parameters of an unsupported model would be refused as unknown keys.
  const dynamics::SynapseModel* synapse = read_synapse_model(section);
  forbid(section, synapse->parameter_names(),
         "is a parameter of the synapse; move it under [projection.params]");
  section.allow_keys(kProjectionKeys);
  Projection projection{find_population(section.require("source"), populations),
                        find_population(section.require("target"), populations)};
  projection.synapse = synapse;
  if (const TomlValue* seed = section.find("seed"))
    projection.seed = seed->whole_number(limits::kProjectionSeed);
  projection.receptor = read_receptor(section);
  projection.weight = synapse->weight.default_value;
  projection.delay_ms = synapse->delay.default_value;
  if (const TomlValue* params = section.find("params")) read_synapse_parameters(*params, projection);
  if (const TomlValue* recorded = section.find("record_weights"))
    projection.record_weights = recorded->boolean();
  if (const TomlValue* rule = section.find("rule")) projection.rule = rule->choice<Rule>();
  check_rule_keys(section, projection.rule);
  if (const TomlValue* allowed = section.find("allow_autapses"))
    projection.allow_autapses = allowed->boolean();
  if (const TomlValue* allowed = section.find("allow_multapses"))
    projection.allow_multapses = allowed->boolean();
  std::optional<double> scale;
  if (const TomlValue* given = section.find("weight_scale")) {
    scale = given->number();
    Checker(given->place()).number("weight_scale", *scale, kAnySign);
  }
  projection.spatial = read_spatial_rule(section, projection, model);
  if (projection.rule == Rule::from_file) {
    projection.listed = read_synapse_list(section, projection, scale, model, context);
    return projection;
  }
  if (has_count(projection.rule)) {
    projection.count = section.require(key_of(projection.rule)).whole_number(limits::kSynapses);
  }
  const auto plain = [&](std::string_view key) {
    return is_distance_function(section.find(key)) ? nullptr : section.find(key);
  };
  if (projection.rule == Rule::pairwise_bernoulli && !is_distance_function(&section.require("p")))
    projection.probability = section.require("p").number();
  if (const TomlValue* weight = plain("weight")) projection.weight = read_synapse_value(*weight);
  if (auto* constant = std::get_if<double>(&projection.weight);
      constant != nullptr && weight_function(projection) == nullptr) {
    *constant *= scale.value_or(1);
  } else {
    projection.weight_scale = scale.value_or(1);
  }
  if (const TomlValue* delay = plain("delay")) projection.delay_ms = read_synapse_value(*delay);
  return projection;
}

}  // namespace spikehelm
