// The steps by which read_toml_model() turns a file into a model.
#pragma once

#include <map>

#include "engine/base/toml/document.h"
#include "engine/formats/common/cells.h"
#include "engine/formats/common/memory_budget.h"
#include "engine/formats/common/table_reader.h"
#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

// What the tables of one model share.
struct TableContext {
  std::filesystem::path folder;  // of the model file
  double dt_ms = 0;
  std::vector<std::string>& notes;
  std::vector<std::string>& corrections;
  MemoryBudget& budget;
  uint64_t lines = 0;  // in the tables so far
};

struct NamedTable {
  TableFile file;
  uint64_t most_rows = 0;
};

// Finds the table that `name` gives, if there is memory for `bytes_per_row`, and notes what it assumes.
// find_layout() explains the columns and widths.
NamedTable open_table(const TomlValue& name, TableContext& context, std::span<const TableColumn> columns,
                      std::span<const size_t> plain_widths, uint64_t bytes_per_row);

// `section` is the from_file projection in the model file, and `projection` what has been read of it.
std::shared_ptr<const SynapseList> read_synapse_list(const TomlValue& section, const Projection& projection,
                                                     std::optional<double> weight_scale, const Model& model,
                                                     TableContext& context);

NeuronValue read_neuron_value(const TomlValue& value);
void read_parameter_list(const TomlValue& given, const dynamics::Parameter& list, Population& population);

// `section` is the spike_source in the model file. The result is in order.
std::vector<InputSpike> read_spike_list(const TomlValue& section, const Population& population,
                                        TableContext& context);

// Reads node_population and node_ids, with which a model file keeps a SONATA network's names for its neurons.
void read_node_ids(const TomlValue& section, Population& population, MemoryBudget& budget);

// Refuses an id that two parts of one node population share. `root` is what the model was read from.
void check_node_ids_differ(const Model& model, const TomlValue& root);

using Keys = std::vector<std::string>;
using PopulationIndex = std::map<std::string, uint32_t>;

Population read_population(const TomlValue& section, TableContext& context);
Projection read_projection(const TomlValue& section, const Model& model, const PopulationIndex& populations,
                           TableContext& context);

// Applies --scale and --indegree-scale to the model that was read from `root`.
void scale_model(Model& model, const TomlValue& root, const ModelOptions& options);

}  // namespace spikehelm
