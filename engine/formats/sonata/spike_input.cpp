// Reads the spikes of virtual nodes from HDF5 files and tables.
#include "engine/formats/sonata/file_limits.h"
#include "engine/formats/sonata/node_sets.h"
#include "engine/model/checks.h"

namespace spikehelm::sonata {
namespace {

struct Spikes {
  std::vector<double> ids, times_ms;
};

// By population. Older files name none, and theirs are under "".
using SpikeFile = std::map<std::string, Spikes>;

Spikes read_group(const Hdf5Group& group, uint64_t& most) {
  Spikes spikes;
  const Rows all = {0, group.length("timestamps", most)};
  most -= all.count;
  const char* ids = group.has("gids") && !group.has("node_ids") ? "gids" : "node_ids";
  group.expect_length(ids, all.count);
  group.budget().require(group.place(), all.count * (2 * sizeof(double) + sizeof(InputSpike)));
  spikes.times_ms = group.numbers("timestamps", all);
  spikes.ids = group.ids(ids, all);
  const std::string unit = to_lower(group.text_attribute("timestamps", "units").value_or("ms"));
  const bool seconds = unit == "s" || unit == "seconds";
  if (!seconds && unit != "ms" && unit != "milliseconds")
    group.refuse("timestamps", "the units are {}, and must be ms or s", in_quotes(unit));
  for (size_t row = 0; row < spikes.times_ms.size(); ++row) {
    double& ms = spikes.times_ms[row];
    if (seconds) ms *= 1000;
    if (!within(ms, kTimes))
      Checker(group.place("timestamps")).number(fmt::format("row {}", row), ms, kTimes);
  }
  return spikes;
}

SpikeFile read_hdf5(const std::filesystem::path& path, uint64_t most, MemoryBudget& budget) {
  const Hdf5Group all = Hdf5Group(path, budget).group("spikes");
  SpikeFile file;
  if (all.has("timestamps") && !all.has_group("timestamps")) {
    file[""] = read_group(all, most);
  } else {
    for (const std::string& name : all.members()) file[name] = read_group(all.group(name), most);
  }
  return file;
}

// A row is one spike or, under the older heading spike-times, all those of a node with commas between them.
SpikeFile read_table(const std::filesystem::path& path, Notes& notes, MemoryBudget& budget) {
  const std::vector<std::string> time_headings = {"timestamps", "timestamp", "times", "time", "spike_times"};
  const Table table(path, time_headings, budget);
  budget.require(table.file(), table.rows() * 2 * sizeof(double));
  const size_t time = table.column(time_headings), id = table.column({"node_ids", "node_id", "gids", "gid"});
  const std::optional<size_t> population = table.find("population");
  for (size_t i = 0; i < table.headings().size(); ++i) {
    if (i == time || i == id || i == population || table.headings()[i].empty()) continue;
    notes.list("ignored in " + path.filename().string(), in_quotes(table.headings()[i]));
  }
  SpikeFile file;
  for (size_t row = 0; row < table.rows(); ++row) {
    Spikes& spikes = file[population ? std::string(table.text(row, *population)) : ""];
    const auto add = [&](double ms) {
      if (!within(ms, kTimes)) Checker(table.place(row)).number("the time", ms, kTimes);
      spikes.times_ms.push_back(ms);
    };
    if (table.headings()[time] != "spike_times") {
      add(table.number(row, time));
    } else {
      for (std::string_view rest = table.text(row, time); !rest.empty();) {
        const std::string_view piece = rest.substr(0, rest.find(','));
        const std::optional<double> ms = parse_number(trim(piece));
        if (!ms) table.refuse(row, "the time {} is not a finite number", in_quotes(piece));
        add(*ms);
        rest.remove_prefix(std::min(piece.size() + 1, rest.size()));
      }
    }
    spikes.ids.resize(spikes.times_ms.size(), table.id(row, id));
  }
  return file;
}

// The input's `population` says which of the file's is meant, whatever the node set's is called.
void keep_named_population(Reading& reading, const JsonValue& input,
                           const std::map<std::string, size_t>& chosen, SpikeFile& file) {
  const auto name = input.find(input.find("default_population") ? "default_population" : "population");
  if (!name || file.empty() || file.contains("")) return;
  auto kept = file.extract(reading.config.text(*name));
  if (!kept) name->refuse("the spike file has no population {}", in_quotes(reading.config.text(*name)));
  if (std::ranges::any_of(file, [&](const auto& other) { return chosen.contains(other.first); }))
    reading.add_correction("A spike input's population now chooses among those of its file.");
  file.clear();
  file.insert(std::move(kept));
}

// Spikes of other populations are left out. A name that differs from one of the network's only in letter case
// or punctuation is probably a mistake, and is refused.
void check_spelling(const Reading& reading, const JsonValue& input, const std::string& name) {
  const std::string letters = read_heading(name).name;
  if (letters.empty() || std::ranges::count(reading.nodes, name, &Nodes::name) > 0) return;
  for (const Nodes& nodes : reading.nodes) {
    if (read_heading(nodes.name).name != letters) continue;
    input.refuse("its file has spikes of {}; did you mean {}?", in_quotes(name), in_quotes(nodes.name));
  }
}

// Gives the number of spikes that belong to no chosen node.
uint64_t add_spikes(Model& model, const Nodes& nodes, const std::vector<bool>& chosen, const Spikes& spikes,
                    uint64_t delay_steps) {
  uint64_t left_out = 0;
  for (size_t i = 0; i < spikes.ids.size(); ++i) {
    const std::optional<uint32_t> row = nodes.row_of(spikes.ids[i]);
    if (!row || !chosen[*row]) {
      ++left_out;
      continue;
    }
    const Neuron neuron = nodes.neurons[*row];
    model.populations[neuron.population].input_spikes.push_back(
        {to_steps(spikes.times_ms[i], model.dt_ms) + delay_steps, neuron.index});
  }
  return left_out;
}

}  // namespace

void read_spike_input(Reading& reading, NodeSets& sets, const JsonValue& input, bool is_table) {
  reading.config.check_keys(input, {"input_type", "module", "input_file", "node_set", "enabled", "population",
                                    "default_population", "use_parrot_neurons", "units"});
  if (const auto units = input.find("units"); units && to_lower(reading.config.text(*units)) != "ms")
    units->refuse("this must be ms; a file in seconds says so in the attribute units of its timestamps");
  // BMTK passes each spike to a parrot neuron, which takes one step.
  const auto parrots = input.find("use_parrot_neurons");
  const uint64_t delay_steps = parrots && parrots->flag() ? 1 : 0;
  if (delay_steps > 0)
    reading.add_correction("Input with use_parrot_neurons now comes one step later, as in BMTK.");
  const Selection selection = sets.select(input, "node_set", false);
  std::map<std::string, size_t> chosen;
  for (size_t p = 0; p < selection.size(); ++p) {
    if (std::count(selection[p].begin(), selection[p].end(), true) > 0) chosen[reading.nodes[p].name] = p;
  }
  if (chosen.empty()) return;
  uint64_t room = kInputSpikes;
  for (const Population& population : reading.model.populations)
    room -= std::min<uint64_t>(room, population.input_spikes.size());
  const std::filesystem::path path = reading.config.file(input.at("input_file"));
  SpikeFile file =
      is_table ? read_table(path, reading.notes, reading.budget) : read_hdf5(path, room, reading.budget);
  keep_named_population(reading, input, chosen, file);

  uint64_t left_out = 0;
  std::vector<std::string> others;
  for (const auto& [name, spikes] : file) {
    if (name.empty() && chosen.size() > 1) {
      input.refuse("{} does not say which population its spikes belong to, and the node set spans {}",
                   path.string(), chosen.size());
    }
    auto target = name.empty() ? chosen.begin() : chosen.find(name);
    // Spike files are often made under one name and used for another network's input.
    if (target == chosen.end() && file.size() == 1 && chosen.size() == 1) {
      target = chosen.begin();
      reading.notes.add(fmt::format("{}: the spikes of {} are given to {}", input.place(), in_quotes(name),
                                    in_quotes(target->first)));
    }
    if (target == chosen.end()) {
      check_spelling(reading, input, name);
      others.push_back(name);
      left_out += spikes.ids.size();
    } else {
      reading.budget.require(path.string(), spikes.ids.size() * sizeof(InputSpike));
      left_out += add_spikes(reading.model, reading.nodes[target->second], selection[target->second], spikes,
                             delay_steps);
    }
  }
  if (!file.empty() && others.size() == file.size()) {
    input.refuse("{} has no spikes for {}, only for others such as {}", path.string(),
                 in_quotes(chosen.begin()->first), in_quotes(others[0]));
  }
  if (left_out > 0) {
    reading.notes.add(fmt::format("{}: spikes of nodes outside its node set are left out ({})", input.place(),
                                  format_count(left_out)));
  }
}

}  // namespace spikehelm::sonata
