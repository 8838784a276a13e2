// Reads a run folder for spikehelm.load(). HDF5 is not made for threads, so these keep the GIL.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "app/python/bindings.h"
#include "app/python/columns.h"
#include "engine/base/run_files.h"
#include "engine/output/results/spike_reader.h"
#include "engine/output/results/voltage_reader.h"
#include "engine/output/results/weight_file.h"
#include "engine/protocol/targets.h"

namespace spikehelm::python {
namespace {

using namespace results;
using Path = std::filesystem::path;

// The whole file is read at once, since only then can its digest be checked. For each node population, it
// gives the spikes and the ids of all neurons.
nb::dict read_spikes(const Path& folder) {
  SpikeReader reader(open_run(folder));
  std::vector<SpikeColumns> by_group(reader.nodes().groups().size());
  const TimeGrid grid = reader.grid();
  while (const std::optional<RecordedSpike> spike = reader.next()) {
    const NodeMap::Part& part = reader.nodes().parts()[spike->population];
    by_group[part.group].times_ms.push_back(grid.to_ms(spike->step));
    by_group[part.group].node_ids.push_back(static_cast<int64_t>(part.id_of(spike->neuron)));
  }
  nb::dict all;
  for (size_t g = 0; g < by_group.size(); ++g) {
    const NodeMap::Group& group = reader.nodes().groups()[g];
    std::vector<int64_t> ids;
    for (const uint32_t p : group.parts) {
      const NodeMap::Part& part = reader.nodes().parts()[p];
      for (uint32_t neuron = 0; neuron < part.size; ++neuron)
        ids.push_back(static_cast<int64_t>(part.id_of(neuron)));
    }
    std::ranges::sort(ids);
    all[group.name.c_str()] = nb::make_tuple(std::move(by_group[g]).to_python(), to_numpy(std::move(ids)));
  }
  return all;
}

std::vector<std::string> list_variables(const Path& folder) {
  std::vector<std::string> names = list_variable_files(folder);
  if (open_run(folder).has(kVoltageFile)) names.emplace(names.begin(), kPotentialName);
  return names;
}

// By node population.
nb::dict read_traces(const Path& folder, const std::string& variable) {
  VoltageReader reader(open_run(folder), variable);
  reader.check();
  const std::vector<NodeMap::Group>& groups = reader.file().nodes().groups();
  std::vector<TraceColumns> by_group(groups.size());
  reader.for_each_row([&](Step step, size_t g, std::span<const float> values) {
    by_group[g].times_ms.push_back(reader.file().grid().to_ms(step));
    by_group[g].values.insert(by_group[g].values.end(), values.begin(), values.end());
  });
  nb::dict all;
  for (size_t g = 0; g < groups.size(); ++g) {
    if (reader.ids_of(g).empty()) continue;
    by_group[g].node_ids.assign(reader.ids_of(g).begin(), reader.ids_of(g).end());
    by_group[g].unit = reader.unit();
    all[groups[g].name.c_str()] = std::move(by_group[g]).to_python();
  }
  return all;
}

nb::tuple read_weights(const Path& folder, const std::string& source, const std::string& target) {
  const WeightReader reader = open_weights(open_run(folder));
  const WeightIndex& index = reader.index();
  const TimeGrid grid(index.dt_ms);
  SynapseColumns columns;
  reader.for_each_batch([&](WeightIndex::Ends ends, const WeightBatch& batch) {
    if (index.populations[ends.source].name != source || index.populations[ends.target].name != target)
      return;
    for (size_t r = 0, i = 0; r < batch.lengths.size(); ++r) {
      for (const size_t end = i + batch.lengths[r]; i < end; ++i) {
        float weight = 0;
        std::memcpy(&weight, &batch.weights[i * sizeof weight], sizeof weight);
        columns.add(reader.node_id(ends.source, batch.sources[r]),
                    reader.node_id(ends.target, batch.targets[i]), weight, grid.to_ms(batch.delays[r]));
      }
    }
  });
  if (columns.weights.empty())
    refuse("{}: this run has saved no weight from {} to {}", folder.string(), in_quotes(source),
           in_quotes(target));
  return std::move(columns).to_python();
}

std::vector<uint32_t> match_targets(const std::vector<std::string>& names, const std::vector<bool>& simulated,
                                    const std::string& target) {
  std::vector<TargetCandidate> candidates;
  candidates.reserve(names.size());
  for (size_t i = 0; i < names.size(); ++i) candidates.push_back({names[i], simulated.at(i)});
  const bool is_named = std::ranges::count(names, target) > 0;
  return find_targets(candidates, target, is_named ? SpikeSources::included : SpikeSources::excluded);
}

}  // namespace

void bind_stored_run(nb::module_& module) {
  module.def("open_run", [](const Path& path) { return open_run_or_program(path).folder; });
  module.def("read_spikes", read_spikes);
  module.def("list_variables", list_variables);
  module.def("read_traces", read_traces);
  module.def("read_weights", read_weights);
  module.def("match_targets", match_targets);
}

}  // namespace spikehelm::python
