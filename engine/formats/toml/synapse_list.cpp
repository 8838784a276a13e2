#include "engine/model/synapse_list.h"
#include "engine/formats/toml/sections.h"
#include "engine/model/checks.h"
#include "engine/model/counts.h"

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

constexpr double kPicoampsPerNanoamp = 1000;

void add_correction(TableContext& context, const std::string& sentence) {
  if (std::ranges::count(context.corrections, sentence) == 0) context.corrections.push_back(sentence);
}

// The factor from the table's weights to the target's unit, where the projection gives no weight_scale.
double unit_factor(const TableFile& table, const Population& target, TableContext& context) {
  const std::string ours(target.neuron->weight_unit);
  const Heading& heading = table.heading(kWeight);
  const std::string unit = heading.name == "weightpa" ? "pa" : heading.unit;
  if (!unit.empty() && unit != to_lower(ours)) {
    table.refuse("the weights are in {}, but {} takes {}; give the projection {}", in_quotes(unit),
                 name_of(target.neuron), ours,
                 unit == "na" && ours == "pA" ? "weight_scale = 1000" : "a weight_scale that converts them");
  }
  // PyNN's weights onto a delta synapse are in mV, like ours.
  if (!table.has(kWeight) || !unit.empty() || ours == "mV") return 1;
  if (table.layout().pynn) {
    context.notes.push_back(
        fmt::format("{} is PyNN's, so its weights are converted from nA to pA", table.path()));
    add_correction(context, "The weights in PyNN's lists are now read as nA, and not as pA.");
    return kPicoampsPerNanoamp;
  }
  // PyNN reads and writes no other separator.
  const bool blank_separated = table.layout().separator == ' ' || table.layout().separator == '\t';
  if (blank_separated && (table.layout().header_line == 0 || table.heading(kSource).name == "i")) {
    table.refuse(
        "the table is laid out as PyNN's are, so its weights could be nA or pA; give the projection "
        "weight_scale = 1000 for nA, or weight_scale = 1 for pA");
  }
  return 1;
}

// Columns that are not read, and yet would change a synapse unless they hold the value given here.
using FixedColumns = std::vector<std::pair<TableLayout::Ignored, std::string>>;

FixedColumns find_fixed_columns(const TableFile& table, const Projection& projection) {
  FixedColumns columns;
  for (const TableLayout::Ignored& column : table.layout().ignored) {
    const std::string name = read_heading(column.heading).name;
    if (name == "synapsemodel") columns.emplace_back(column, projection.synapse->name);
    if (name == "receptor" || name == "receptortype")
      columns.emplace_back(column, std::to_string(projection.receptor.value_or(0)));
    if (name == "nsyns") columns.emplace_back(column, "1");
    for (const std::string& parameter : projection.synapse->parameter_names()) {
      if (name != read_heading(parameter).name) continue;
      table.refuse(
          "the synapse parameter {} is not supported for each synapse; give it under [projection.params]",
          in_quotes(column.heading));
    }
  }
  return columns;
}

void check_harmless(const TableReader& row, const TableLayout::Ignored& column, std::string_view harmless) {
  const std::string_view cell = row.cell_at(column.position);
  const std::optional<double> number = parse_number(cell);
  if (cell.empty() || to_lower(cell) == harmless || (number && number == parse_number(harmless))) return;
  row.refuse("{} is {}, and only {} is supported in this projection", in_quotes(column.heading),
             in_quotes(cell), harmless);
}

// NEST's default must not take the place of numbers that stand under another heading. A first column is
// taken to count the rows.
void check_default_applies(const TableFile& table, const std::string& key) {
  TableReader row(table);
  if (!row.next()) return;
  for (const auto& [position, heading] : table.layout().ignored) {
    if (position == 0 || !read_cell(row.cell_at(position)).any()) continue;
    table.refuse("there is no column '{0}', and {1} holds numbers; rename it, or give the projection a {0}",
                 key, in_quotes(heading));
  }
}

// The projection's own weight or delay, which stands in for a missing column or an empty cell.
std::optional<double> fallback_value(const TomlValue& section, const TableFile& table, Column column,
                                     TableContext& context) {
  const std::string& key = kColumns[column].names[0];
  const TomlValue* given = section.find(key);
  if (given == nullptr) {
    if (table.has(column)) return std::nullopt;
    check_default_applies(table, key);
    context.notes.push_back(fmt::format(
        "neither {} nor its projection gives a {}, so it is NEST's default, 1", table.path(), key));
    return 1;
  }
  if (given->kind == TomlValue::Kind::table)
    given->refuse("with from_file, {} cannot be a distribution", key);
  const Checker check(given->place());
  if (column == kWeight) check.weight(key, given->number());
  if (column == kDelay) check.delay(key, given->number(), context.dt_ms);
  if (table.has(column)) {
    context.notes.push_back(
        fmt::format("{}: this {} is used only for empty cells of {}", given->place(), key, table.path()));
  }
  return given->number();
}

// A table of synapses, with all that it takes to read the table again once the model file is closed.
struct SynapseTable {
  struct End {
    std::string population;
    uint32_t size = 0;
  };

  TableFile file;
  std::array<End, 2> ends;  // the source and the target
  bool forbids_autapses = false;
  double dt_ms = 0, to_weight = 1, to_ms = 1;
  std::optional<double> weight, delay_ms;  // for empty cells
  FixedColumns fixed;

  uint32_t read_neuron(const TableReader& row, Column column) const {
    const uint64_t index = row.whole_number(column);
    if (index >= ends[column].size) {
      row.refuse("the {} is {}, but {} has {} neurons, counted from 0", kColumns[column].names[0], index,
                 in_quotes(ends[column].population), ends[column].size);
    }
    return static_cast<uint32_t>(index);
  }

  // Returns whether `weight` stood in for any cell.
  bool read(const auto& use) const {
    bool stood_in = false;
    for (TableReader row(file); row.next();) {
      for (const auto& [column, harmless] : fixed) check_harmless(row, column, harmless);
      const bool lacks_weight = weight && row.cell(kWeight).empty();
      stood_in |= lacks_weight;
      const ListedSynapse synapse{
          read_neuron(row, kSource), read_neuron(row, kTarget),
          lacks_weight ? *weight : row.number(kWeight) * to_weight,
          delay_ms && row.cell(kDelay).empty() ? *delay_ms : row.number(kDelay) * to_ms};
      if (!within(synapse.weight, kAnySign)) Checker(row.place()).weight("the weight", synapse.weight);
      if (!is_valid_delay(synapse.delay_ms, dt_ms))
        Checker(row.place()).delay("the delay", synapse.delay_ms, dt_ms);
      if (forbids_autapses && synapse.source == synapse.target)
        row.refuse("neuron {} is joined to itself, but allow_autapses is false", synapse.source);
      use(synapse);
    }
    return stood_in;
  }
};

}  // namespace

std::shared_ptr<const SynapseList> read_synapse_list(const TomlValue& section, const Projection& projection,
                                                     std::optional<double> weight_scale, const Model& model,
                                                     TableContext& context) {
  if (const auto* given = std::any_cast<std::shared_ptr<const SynapseList>>(&section.require("file").array)) {
    for (const char* key : {"weight", "delay", "weight_scale"}) {
      if (const TomlValue* other = section.find(key))
        other->refuse("'{}' cannot be given with a list of synapses, which has its own", key);
    }
    return *given;
  }
  const Population& source = model.populations[projection.source];
  const Population& target = model.populations[projection.target];
  const bool keeps = context.budget.keeps_lists();
  const auto [file, most_rows] =
      open_table(section.require("file"), context, kColumns, kPlainWidths, keeps ? sizeof(ListedSynapse) : 0);
  for (const Column column : {kSource, kTarget}) {
    if (file.heading(column).unit.find('1') != std::string::npos)
      file.refuse("neurons must be counted from 0, not from 1");
  }
  // PyNN's further columns are the parameters of a synapse that is not static.
  if (file.layout().pynn && !file.layout().ignored.empty())
    file.refuse("the synapse parameter {} is not supported", in_quotes(file.layout().ignored[0].heading));
  SynapseTable table{file,
                     {{{source.name, source.size}, {target.name, target.size}}},
                     skips_self(projection),
                     context.dt_ms,
                     weight_scale ? *weight_scale : unit_factor(file, target, context),
                     file.factor_to_ms(kDelay),
                     fallback_value(section, file, kWeight, context),
                     fallback_value(section, file, kDelay, context),
                     find_fixed_columns(file, projection)};
  if (table.weight) *table.weight *= weight_scale.value_or(1);

  SynapseList::Builder list(keeps ? std::optional(most_rows) : std::nullopt);
  const bool stood_in = table.read([&](const ListedSynapse& synapse) { list.add(synapse); });
  if (stood_in && file.has(kWeight) && weight_scale.value_or(1) != 1)
    add_correction(context,
                   "weight_scale now also scales the projection's weight where it fills an empty cell.");
  if (list.summary().count == 0) context.notes.push_back(fmt::format("{} lists no synapse", file.path()));
  return std::move(list).finish(file.path(), [table](const SynapseList::Visitor& use) { table.read(use); });
}

}  // namespace spikehelm
