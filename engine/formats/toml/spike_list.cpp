#include <cmath>
#include <map>

#include "engine/formats/toml/sections.h"
#include "engine/model/checks.h"
#include "engine/model/node_names.h"

namespace spikehelm {
namespace {

enum Column : size_t { kNeuron, kTime, kPopulation };

const std::array<TableColumn, 3> kColumns = {{
    {{"neuron", "neurons", "neuronid", "neuronindex", "index", "id", "i", "node", "nodeid", "nodeids", "cell",
      "sender", "senders"}},
    {{"time", "times", "t", "timems", "spiketime", "spiketimes", "timestamp", "timestamps"}},
    {{"population", "pop"}, false, true},
}};
constexpr std::array<size_t, 1> kPlainWidths = {2};

// Puts spikes on the grid. `origin` is the value or the table that a refusal names.
class SpikeCollector {
 public:
  SpikeCollector(const Population& population, double dt_ms) : population_(population), dt_ms_(dt_ms) {}

  void reserve(size_t count) { spikes_.reserve(count); }

  void add(const auto& origin, uint64_t neuron, double ms) {
    if (neuron >= population_.size) {
      origin.refuse("the neuron is {}, but {} has {} neurons, counted from 0", neuron,
                    in_quotes(population_.name), population_.size);
    }
    if (!within(ms, {0, limits::kDurationMs})) {
      origin.refuse("the time is {} ms, and must be between 0 and {:g}", ms, limits::kDurationMs);
    }
    const uint64_t step = to_steps(ms, dt_ms_);
    if (std::abs(static_cast<double>(step) * dt_ms_ - ms) > 1e-6 + 1e-14 * ms) ++off_grid_;
    spikes_.push_back({step, static_cast<uint32_t>(neuron)});
  }

  std::vector<InputSpike> finish(std::vector<std::string>& notes) {
    if (off_grid_ > 0) {
      notes.push_back(fmt::format(
          "{}: {} of {} input spikes were off the grid of {} ms, and were moved up to it",
          in_quotes(population_.name), format_count(off_grid_), format_count(spikes_.size()), dt_ms_));
    }
    if (spikes_.empty()) notes.push_back(fmt::format("{} has no input spike", in_quotes(population_.name)));
    std::sort(spikes_.begin(), spikes_.end());
    return std::move(spikes_);
  }

 private:
  const Population& population_;
  double dt_ms_;
  uint64_t off_grid_ = 0;
  std::vector<InputSpike> spikes_;
};

std::string choose_population(const TomlValue& section, const Population& population,
                              const TableFile& table) {
  // An apostrophe keeps a spreadsheet from running a name such as "=E" as a formula.
  std::map<std::string, std::string> cells;
  std::string last;
  for (TableReader row(table); row.next();) {
    const std::string_view cell = row.cell(kPopulation);
    if (cell.empty()) row.refuse("the population is missing");
    if (cell != last) cells.emplace(cell_text(cell), cell);
    if (cells.size() > limits::kPopulations)
      row.refuse("there are more than {} populations", limits::kPopulations);
    last = cell;
  }
  const TomlValue* chosen = section.find("file_population");
  const std::string& wanted = chosen != nullptr ? chosen->text() : population.name;
  for (const std::string& name : {wanted, "'" + wanted}) {
    if (cells.contains(name)) return cells[name];
  }
  if (chosen == nullptr && cells.size() <= 1) return cells.empty() ? "" : cells.begin()->second;
  std::vector<std::string> names;
  names.reserve(cells.size());
  for (const auto& entry : cells) names.push_back(entry.first);
  if (chosen != nullptr)
    chosen->refuse("{} has no spike of {}; {}", table.path(), in_quotes(wanted), suggest(wanted, names));
  section.require("file").refuse("{} holds spikes of {} populations; name one, as in file_population = {}",
                                 table.path(), names.size(), in_quotes(names[0]));
}

// NEST numbers all its nodes in one sequence, so its ids say which neuron is the first only if they span the
// whole population.
uint64_t first_nest_id(const TomlValue& section, const Population& population, const TableFile& table) {
  uint64_t lowest = UINT64_MAX, highest = 0;
  for (TableReader row(table); row.next();) {
    const uint64_t id = row.whole_number(kNeuron);
    lowest = std::min(lowest, id);
    highest = std::max(highest, id);
  }
  if (lowest > highest || highest - lowest + 1 == population.size) return lowest;
  section.require("file").refuse(
      "{} has NEST's node ids, from {} to {}, which do not say which of the {} neurons is the first; give "
      "its id, as in first_id = 1",
      table.path(), lowest, highest, population.size);
}

uint64_t neuron_of_node(const TableReader& row, const Population& population) {
  const uint64_t id = row.whole_number(kNeuron);
  const std::optional<uint32_t> neuron = neuron_with_id(population, id);
  if (!neuron) row.refuse("{} is not among the node_ids of {}", id, in_quotes(population.name));
  return *neuron;
}

void read_table(const TomlValue& section, const Population& population, TableContext& context,
                SpikeCollector& spikes) {
  const auto [table, most_rows] =
      open_table(section.require("file"), context, kColumns, kPlainWidths, sizeof(InputSpike));
  spikes.reserve(most_rows);
  const double to_ms = table.factor_to_ms(kTime);
  std::string chosen;  // as the cells spell it
  if (table.has(kPopulation)) {
    chosen = choose_population(section, population, table);
  } else if (const TomlValue* key = section.find("file_population")) {
    key->refuse("{} has no column 'population'", table.path());
  }
  uint64_t first_id = 0;
  if (const TomlValue* key = section.find("first_id")) {
    first_id = key->whole_number(limits::kSynapses);
  } else if (table.heading(kNeuron).unit.find('1') != std::string::npos) {
    table.refuse("if these neurons are counted from 1, give the population first_id = 1");
  } else if (table.heading(kNeuron).name.starts_with("sender")) {
    first_id = first_nest_id(section, population, table);
  }
  const bool by_node_id = !population.node_ids.empty() && section.find("first_id") == nullptr &&
                          table.heading(kNeuron).name.starts_with("node");
  for (TableReader row(table); row.next();) {
    if (row.cell(kPopulation) != chosen) continue;
    const uint64_t id = by_node_id ? neuron_of_node(row, population) : row.whole_number(kNeuron);
    if (first_id > 0 && (id < first_id || id - first_id >= population.size)) {
      row.refuse("the id {} is not among the {} that begin at first_id = {}", id, population.size, first_id);
    }
    spikes.add(row, id - first_id, row.number(kTime) * to_ms);
  }
}

void read_pairs(const TomlValue& given, SpikeCollector& spikes) {
  if (const auto* numbers = std::any_cast<std::vector<double>>(&given.array)) {
    spikes.reserve(numbers->size() / 2);
    TomlValue neuron{TomlValue::Kind::real, given.line, given.file, given.key};
    for (size_t i = 0; i + 1 < numbers->size(); i += 2) {
      neuron.amount = (*numbers)[i];
      spikes.add(given, neuron.whole_number(limits::kNeurons), (*numbers)[i + 1]);
    }
    return;
  }
  for (const TomlValue& pair : given.list()) {
    if (pair.kind != TomlValue::Kind::list || pair.items.size() != 2)
      pair.refuse("each spike is [neuron, ms]");
    spikes.add(pair, pair.items[0].whole_number(limits::kNeurons), pair.items[1].number());
  }
}

}  // namespace

std::vector<InputSpike> read_spike_list(const TomlValue& section, const Population& population,
                                        TableContext& context) {
  SpikeCollector spikes(population, context.dt_ms);
  if (const TomlValue* inline_spikes = section.find("spikes")) {
    for (const char* key : {"file", "file_population", "first_id"}) {
      if (const TomlValue* other = section.find(key))
        other->refuse("give either 'spikes' or '{}', not both", key);
    }
    read_pairs(*inline_spikes, spikes);
  } else if (section.find("file") != nullptr) {
    read_table(section, population, context, spikes);
  } else {
    section.refuse("a spike_source needs 'file' or 'spikes'");
  }
  return spikes.finish(context.notes);
}

}  // namespace spikehelm
