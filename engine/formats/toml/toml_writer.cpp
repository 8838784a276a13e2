#include "engine/formats/toml/toml_writer.h"

#include <cmath>

#include "engine/base/files.h"
#include "engine/base/run_files.h"
#include "engine/formats/toml/keys.h"
#include "engine/formats/toml/space.h"
#include "engine/model/distribution.h"
#include "engine/model/parameter_lists.h"
#include "engine/model/parameters.h"
#include "engine/model/plasticity.h"
#include "engine/model/synapse_list.h"

namespace spikehelm {
namespace {

// The shortest text that reads back as the same double.
std::string literal(double number) {
  const std::string text = fmt::format("{}", number);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

std::string literal(uint32_t number) { return std::to_string(number); }

std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '"' || c == '\\') quoted += '\\';
    quoted += byte < 0x20 || byte == 0x7F ? fmt::format("\\u{:04X}", byte) : std::string(1, c);
  }
  return quoted + '"';
}

std::string literal(const Distribution& distribution) {
  std::vector<std::string> parts;
  if (distribution.kind != Distribution::Kind::uniform) {
    parts = {"mean = " + literal(distribution.mean), "std = " + literal(distribution.std)};
  }
  if (std::isfinite(distribution.min)) parts.push_back("min = " + literal(distribution.min));
  if (std::isfinite(distribution.max)) parts.push_back("max = " + literal(distribution.max));
  return fmt::format("{{ {} = {{ {} }} }}", name_of(distribution.kind), join(parts));
}

// On one line if it is short.
template <class Item>
std::string list_of(const std::vector<Item>& items, size_t per_line, auto&& write) {
  const bool wrapped = items.size() > per_line;
  std::string text = "[";
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += ',';
    text += wrapped && i % per_line == 0 ? "\n  " : i > 0 ? " " : "";
    text += write(items[i]);
  }
  return text + (wrapped ? "\n]" : "]");
}

template <class Number>
std::string literal(const std::vector<Number>& numbers) {
  return list_of(numbers, 10, [](Number number) { return literal(number); });
}

template <class... Choices>
std::string literal(const std::variant<Choices...>& value) {
  return std::visit([](const auto& choice) { return literal(choice); }, value);
}

std::string flag_literal(const NeuronValue& value) {
  const auto word = [](double flag) { return flag != 0 ? "true" : "false"; };
  const auto* list = std::get_if<std::vector<double>>(&value);
  return list != nullptr ? list_of(*list, 10, word) : word(std::get<double>(value));
}

std::string poisson_table(const PoissonDrive& drive) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view key, const auto& value) {
    parts.push_back(fmt::format("{} = {}", key, literal(value)));
  };
  if (drive.rate_times_ms.empty()) add("rate_hz", drive.rate_hz);
  add("weight", drive.weight);
  add("delay", drive.delay_ms);
  if (drive.receptor) add("receptor_type", *drive.receptor);
  if (drive.start_ms > 0) add("start", drive.start_ms);
  if (drive.stop_ms) add("stop", *drive.stop_ms);
  if (!drive.rate_times_ms.empty()) {
    add("rate_times", drive.rate_times_ms);
    add("rate_values", drive.rate_values_hz);
  }
  if (drive.amplitude_hz != 0) {
    add("amplitude", drive.amplitude_hz);
    add("frequency", drive.frequency_hz);
    add("phase", drive.phase_degrees);
  }
  return fmt::format("{{ {} }}", join(parts));
}

std::string current_table(const Current& current) {
  std::vector<std::string> parts;
  const auto add = [&](std::string_view key, const auto& value) {
    parts.push_back(fmt::format("{} = {}", key, literal(value)));
  };
  if (!current.amplitude_times_ms.empty()) {
    add("amplitude_times", current.amplitude_times_ms);
    add("amplitude_values", current.amplitude_values_pa);
  } else if (current.std_pa != 0) {
    add("mean", current.amplitude_pa);
    add("std", current.std_pa);
    if (current.noise_dt_ms != 0) add("dt", current.noise_dt_ms);
  } else {
    add("amplitude", current.amplitude_pa);
  }
  if (current.frequency_hz != 0) {
    add("frequency", current.frequency_hz);
    add("phase", current.phase_degrees);
    add("offset", current.offset_pa);
  }
  add("start", current.start_ms);
  add("stop", current.stop_ms);
  if (!current.neurons.empty()) add("neurons", current.neurons);
  return fmt::format("{{ {} }}", join(parts));
}

std::string parameter_table(const dynamics::SynapseParameters& parameters) {
  std::vector<std::string> parts;
  for (const dynamics::Parameter& each : parameters.schema)
    parts.push_back(fmt::format("{} = {}", each.name, literal(parameters[each.name])));
  return fmt::format("{{ {} }}", join(parts));
}

// One list for all neurons, or one for each if they differ.
std::string parameter_list(const Population& population, const dynamics::Parameter& list) {
  const NeuronValue lengths = value_of(population, list);
  std::vector<NeuronValue> entries;
  for (const dynamics::Parameter& entry : entries_of(list)) {
    if (has_single_value(population, entry)) entries.push_back(value_of(population, entry));
  }
  const auto by_neuron = [](const NeuronValue& value) {
    return std::holds_alternative<std::vector<double>>(value);
  };
  if (!by_neuron(lengths) && std::ranges::none_of(entries, by_neuron))
    return list_of(entries, entries.size(), [](const NeuronValue& entry) { return literal(entry); });

  std::vector<std::string> lists;
  for (uint32_t neuron = 0; neuron < population.size; ++neuron) {
    const auto own = [&](const NeuronValue& value) {
      if (std::holds_alternative<Distribution>(value))
        refuse("a model file cannot mix drawn and listed entries in {}", list.name);
      return by_neuron(value) ? std::get<std::vector<double>>(value)[neuron] : std::get<double>(value);
    };
    std::vector<std::string> parts(static_cast<size_t>(own(lengths)));
    for (size_t i = 0; i < parts.size(); ++i) parts[i] = literal(own(entries[i]));
    lists.push_back(fmt::format("[{}]", join(parts)));
  }
  return list_of(lists, 2, std::identity());
}

// 0.3 and not 0.30000000000000004, wherever three decimals name the same step.
std::string spike_time(uint64_t step, double dt_ms) {
  const double exact = static_cast<double>(step) * dt_ms, rounded = std::round(exact * 1000) / 1000;
  return literal(to_steps(rounded, dt_ms) == step && std::abs(rounded - exact) < 1e-6 ? rounded : exact);
}

class Writer {
 public:
  Writer(const Model& model, const std::optional<std::string>& stem) : model_(model), stem_(stem) {}

  ModelText write() {
    out_.toml = "# A Spikehelm model. Names, units and defaults are NEST's: ms, mV, pA, pF.\n";
    put("format", std::to_string(kModelFileFormat));
    put("name", literal(model_.name));
    if (!model_.description.empty()) put("description", literal(model_.description));
    put("dt_ms", literal(model_.dt_ms));
    if (model_.duration_ms) put("duration_ms", literal(*model_.duration_ms));
    for (size_t i = 0; i < model_.populations.size(); ++i) write_population(model_.populations[i], i + 1);
    for (size_t i = 0; i < model_.projections.size(); ++i) write_projection(model_.projections[i], i + 1);
    for (const AreaPosition& position : model_.positions) {
      out_.toml += "\n[[area]]\n";
      put("name", literal(position.area));
      put("position", literal(std::vector(position.mm.begin(), position.mm.end())));
    }
    return std::move(out_);
  }

 private:
  void put(std::string_view key, std::string_view value) {
    out_.toml += fmt::format("{} = {}\n", key, value);
  }

  // Names the table in the model file, and returns its text to fill.
  std::string& add_table(const std::string& name, std::string_view header) {
    put("file", literal(name));
    return out_.tables.emplace_back(ModelText::Table{name, std::string(header)}).text;
  }

  void write_spikes(const Population& population, size_t number) {
    if (!stem_) {
      return put("spikes", list_of(population.input_spikes, 6, [&](const InputSpike& spike) {
                   return fmt::format("[{}, {}]", spike.neuron, spike_time(spike.step, model_.dt_ms));
                 }));
    }
    std::string& table = add_table(fmt::format("{}-spikes-{}.csv", *stem_, number), "neuron,time_ms\n");
    for (const InputSpike& spike : population.input_spikes) {
      table += fmt::format("{},{}\n", spike.neuron, spike_time(spike.step, model_.dt_ms));
    }
  }

  void write_inputs(const Population& population) {
    if (!population.poisson.empty()) put("poisson", list_of(population.poisson, 1, poisson_table));
    if (!population.currents.empty()) put("current", list_of(population.currents, 1, current_table));
  }

  void write_positions(const Sheet& sheet, size_t number) {
    if (sheet.kind != Sheet::Kind::free || !stem_) return put("positions", positions_text(sheet, ""));
    const std::string name = fmt::format("{}-positions-{}.csv", *stem_, number);
    put("positions", positions_text(sheet, literal(name)));
    out_.tables.push_back({name, positions_table(sheet)});
  }

  void write_population(const Population& population, size_t number) {
    out_.toml += "\n[[population]]\n";
    put("name", literal(population.name));
    put("size", literal(population.size));
    if (population.tile_size) put("tile_size", literal(*population.tile_size));
    if (population.sheet) write_positions(*population.sheet, number);
    if (!population.node_population.empty()) put("node_population", literal(population.node_population));
    if (!population.node_ids.empty()) {
      put("node_ids", list_of(id_ranges(population), 6, [](IdRange ids) {
            return ids.first == ids.last ? std::to_string(ids.first)
                                         : fmt::format("[{}, {}]", ids.first, ids.last);
          }));
    }
    put("neuron", literal(name_of(population.neuron)));
    put("expected_rate_hz", literal(population.expected_rate_hz));
    if (!population.simulated()) return write_spikes(population, number);
    write_inputs(population);
    if (!population.recorded_neurons.empty()) put("record_V_m", literal(population.recorded_neurons));
    if (!population.recorded_variables.empty())
      put("record_variables",
          list_of(population.recorded_variables, 10, [](const std::string& name) { return literal(name); }));
    out_.toml += "[population.params]\n";
    for (const dynamics::Parameter& parameter : population.neuron->parameters) {
      if (parameter.role == dynamics::Role::ignored || !parameter.list.empty()) continue;
      if (parameter.role == dynamics::Role::list_length) {
        put(parameter.name, parameter_list(population, parameter));
        continue;
      }
      const NeuronValue value = value_of(population, parameter);
      put(parameter.name, parameter.role == dynamics::Role::flag ? flag_literal(value) : literal(value));
    }
  }

  void write_synapses(const Projection& projection, size_t number) {
    if (!stem_) refuse("the model lists synapses, which go into tables beside the file; give --out FILE");
    std::string& table =
        add_table(fmt::format("{}-synapses-{}.csv", *stem_, number), "source,target,weight,delay\n");
    projection.listed->for_each([&](const ListedSynapse& synapse) {
      table += fmt::format("{},{},{},{}\n", synapse.source, synapse.target, synapse.weight, synapse.delay_ms);
    });
  }

  void write_projection(const Projection& projection, size_t number) {
    out_.toml += "\n[[projection]]\n";
    put("source", literal(model_.populations[projection.source].name));
    put("target", literal(model_.populations[projection.target].name));
    put("rule", literal(name_of(projection.rule)));
    if (projection.synapse != dynamics::default_synapse_model())
      put("synapse", literal(name_of(projection.synapse)));
    if (has_count(projection.rule)) put(key_of(projection.rule), std::to_string(projection.count));
    const SpatialRule spatial = projection.spatial ? *projection.spatial : SpatialRule();
    if (spatial.probability || projection.rule == Rule::pairwise_bernoulli)
      put("p", spatial.probability ? function_text(*spatial.probability) : literal(projection.probability));
    if (spatial.mask) put("mask", mask_text(*spatial.mask, *model_.populations[projection.source].sheet));
    if (projection.seed) put("seed", std::to_string(*projection.seed));
    if (!projection.allow_autapses) put("allow_autapses", "false");
    if (!projection.allow_multapses) put("allow_multapses", "false");
    if (projection.receptor) put("receptor_type", literal(*projection.receptor));
    if (projection.record_weights) put("record_weights", "true");
    if (projection.synapse->plastic()) put("params", parameter_table(synapse_parameters(projection)));
    if (projection.rule == Rule::from_file) return write_synapses(projection, number);
    put("weight", spatial.weight ? function_text(*spatial.weight) : literal(projection.weight));
    if (projection.weight_scale != 1) put("weight_scale", literal(projection.weight_scale));
    put("delay", spatial.delay_ms ? function_text(*spatial.delay_ms) : literal(projection.delay_ms));
  }

  const Model& model_;
  const std::optional<std::string>& stem_;
  ModelText out_;
};

}  // namespace

void save_model_text(const std::filesystem::path& out, const ModelText& text, bool force) {
  std::vector<std::pair<std::filesystem::path, std::string_view>> files;
  files.reserve(text.tables.size() + 1);
  for (const ModelText::Table& table : text.tables)
    files.emplace_back(out.parent_path() / table.name, table.text);
  files.emplace_back(out, text.toml);  // last, so that it never names a table that is not there
  for (const auto& [path, bytes] : files) {
    refuse_run_file(path);
    if (std::filesystem::is_directory(path)) refuse("{} is a folder", path.string());
    if (!force && std::filesystem::exists(std::filesystem::symlink_status(path)))
      refuse("{} exists; --force overwrites it", path.string());
  }
  if (out.has_parent_path()) std::filesystem::create_directories(out.parent_path());
  for (const auto& [path, bytes] : files) write_file(path, bytes);
}

ModelText write_toml_model(const Model& model, const std::optional<std::string>& stem) {
  return Writer(model, stem).write();
}

}  // namespace spikehelm
