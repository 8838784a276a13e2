// The two kinds of list that a model file can name: synapses and input spikes.
#pragma once

#include "engine/formats/common/table_reader.h"
#include "engine/formats/toml/document.h"
#include "engine/model/model.h"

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

// `section` is the spike_source in the model file. The result is in order.
std::vector<InputSpike> read_spike_list(const TomlValue& section, const Population& population,
                                        TableContext& context);

}  // namespace spikehelm
