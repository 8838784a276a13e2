#include "engine/model/checks.h"
#include "engine/model/counts.h"
#include "engine/model/toml/lists.h"

namespace spikehelm {
namespace {

enum Column : size_t { kSource, kTarget, kWeight, kDelay };

const std::array<TableColumn, 4> kColumns = {{
    {{"source", "sources", "src", "i", "pre", "from", "sourceid", "sourceindex", "sourceneuron",
      "sourcenodeid", "preid", "preindex", "presynaptic", "presynapticindex"}},
    {{"target", "targets", "tgt", "j", "post", "to", "targetid", "targetindex", "targetneuron",
      "targetnodeid", "postid", "postindex", "postsynaptic", "postsynapticindex"}},
    {{"weight", "weights", "w", "synweight", "weightpa"}, false},
    {{"delay", "delays", "d", "delayms"}, false},
}};
constexpr std::array<size_t, 2> kPlainWidths = {2, 4};

double weight_factor(const TomlValue& section, const TableReader& table, const Population& target,
                     std::vector<std::string>& notes) {
  const std::string ours = target.neuron == NeuronKind::iaf_psc_delta ? "mV" : "pA";
  const std::string& unit = table.heading(kWeight).unit;
  if (const TomlValue* scale = section.find("weight_scale")) {
    if (!table.has(kWeight))
      scale->refuse("weight_scale is for the table's weights, and {} has none", table.file());
    Checker(scale->place()).number("weight_scale", scale->number(), kAnySign);
    if (scale->number() != 1) {
      notes.push_back(
          fmt::format("{}: weights are multiplied by {} to give {}", table.file(), scale->number(), ours));
    }
    return scale->number();
  }
  if (!unit.empty() && unit != to_lower(ours)) {
    table.refuse("the weights are in {}, but {} takes {}; give the projection {}", in_quotes(unit),
                 name_of(target.neuron), ours,
                 unit == "na" && ours == "pA" ? "weight_scale = 1000" : "a weight_scale that converts them");
  }
  const bool like_pynn =
      table.layout().pynn || table.layout().header_line == 0 || table.heading(kSource).name == "i";
  if (like_pynn && table.has(kWeight) && unit.empty() && ours == "pA") {
    notes.push_back(
        fmt::format("{}: weights are read as pA. If PyNN wrote them, they are nA: give the projection "
                    "weight_scale = 1000",
                    table.file()));
  }
  return 1;
}

// The projection's own weight or delay, which stands in for a missing column or an empty cell.
std::optional<double> stand_in(const TomlValue& section, const TableReader& table, Column column,
                               TableContext& context) {
  const std::string& key = kColumns[column].names[0];
  const TomlValue* given = section.find(key);
  if (given == nullptr) {
    if (table.has(column)) return std::nullopt;
    context.notes.push_back(
        fmt::format("neither {} nor its projection gives a {}, so it is 1", table.file(), key));
    return 1;
  }
  if (given->kind == TomlValue::Kind::table)
    given->refuse("with from_file, {} cannot be a distribution", key);
  const Checker check(given->place());
  if (column == kWeight) check.weight(key, given->number());
  if (column == kDelay) check.delay(key, given->number(), context.dt_ms);
  if (table.has(column)) {
    context.notes.push_back(
        fmt::format("{}: this {} is used only for empty cells of {}", given->place(), key, table.file()));
  }
  return given->number();
}

uint32_t read_neuron(TableReader& table, Column column, const Population& population) {
  const uint64_t index = table.whole_number(column);
  if (index >= population.size) {
    table.refuse("the {} is {}, but {} has {} neurons, counted from 0", kColumns[column].names[0], index,
                 in_quotes(population.name), population.size);
  }
  return static_cast<uint32_t>(index);
}

}  // namespace

std::vector<ListedSynapse> read_synapse_list(const TomlValue& section, const Projection& projection,
                                             const Model& model, TableContext& context) {
  const Population& source = model.populations[projection.source];
  const Population& target = model.populations[projection.target];
  TableReader table(section.require("file"), context, kColumns, kPlainWidths);
  for (const Column column : {kSource, kTarget}) {
    if (table.heading(column).unit.find('1') != std::string::npos)
      table.refuse("neurons must be counted from 0, not from 1");
  }
  const double to_weight = weight_factor(section, table, target, context.notes);
  const double to_ms = table.factor_to_ms(kDelay);
  const std::optional<double> weight = stand_in(section, table, kWeight, context);
  const std::optional<double> delay = stand_in(section, table, kDelay, context);

  std::vector<ListedSynapse> synapses;
  context.budget.require(table.file(), table.most_rows() * sizeof(ListedSynapse));
  synapses.reserve(table.most_rows());
  while (table.next()) {
    const ListedSynapse synapse{
        read_neuron(table, kSource, source), read_neuron(table, kTarget, target),
        weight && table.cell(kWeight).empty() ? *weight : table.number(kWeight) * to_weight,
        delay && table.cell(kDelay).empty() ? *delay : table.number(kDelay) * to_ms};
    if (!within(synapse.weight, kAnySign)) Checker(table.place()).weight("the weight", synapse.weight);
    if (!is_valid_delay(synapse.delay_ms, context.dt_ms)) {
      Checker(table.place()).delay("the delay", synapse.delay_ms, context.dt_ms);
    }
    if (skips_self(projection) && synapse.source == synapse.target) {
      table.refuse("neuron {} is joined to itself, but allow_autapses is false", synapse.source);
    }
    synapses.push_back(synapse);
  }
  if (synapses.empty()) context.notes.push_back(fmt::format("{} lists no synapse", table.file()));
  return synapses;
}

}  // namespace spikehelm
