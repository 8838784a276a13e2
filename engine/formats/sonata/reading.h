// What the steps of reading a SONATA network share, and those steps in their order.
#pragma once

#include <deque>
#include <functional>

#include "engine/formats/common/memory_budget.h"
#include "engine/formats/sonata/config.h"
#include "engine/formats/sonata/elements.h"
#include "engine/model/limits.h"

namespace spikehelm::sonata {

constexpr Range kTimes = {0, limits::kDurationMs};

// Where a node is in the model.
struct Neuron {
  uint32_t population = 0, index = 0;
};

// A SONATA node population. A node's row is its position in the file.
struct Nodes {
  std::string name;
  std::optional<Elements> elements;                     // dropped once the model is read
  std::vector<std::pair<double, uint32_t>> rows_by_id;  // ascending
  std::vector<Neuron> neurons;                          // by row
  bool ids_are_rows = false;                            // as in most files

  std::optional<uint32_t> row_of(double id) const;
};

// What all the edges of one projection share.
struct EdgeKind {
  const dynamics::SynapseModel* synapse = dynamics::default_synapse_model();
  std::map<std::string, double, std::less<>> params;
  uint32_t receptor = 0;

  bool operator==(const EdgeKind&) const = default;
};

// Lists of synapses that are not in memory keep it alive, in order to read their edges again.
struct Reading : std::enable_shared_from_this<Reading> {
  using Reopen = std::function<Elements()>;

  Reading(const std::filesystem::path& path, const MemoryBudget& memory)
      : budget(memory), config(path, notes) {}

  // The position in `nodes`. An unknown name is refused, starting with `named_at`.
  size_t find_nodes(const std::string& name, const std::string& named_at) const;

  // Visits the populations in the files of networks.nodes or networks.edges; `noun` is "node" or "edge".
  void each_population(const std::string& noun, uint64_t most,
                       const std::function<void(const std::string&, Elements, const Reopen&)>& visit);

  // Adds to Model::corrections, once.
  void add_correction(const std::string& sentence);

  MemoryBudget budget;
  Notes notes;
  Config config;
  Model model;
  std::deque<Nodes> nodes;
  // By population of the model, which has been moved away when edges are read again.
  std::vector<const dynamics::NeuronModel*> neuron_models;
  std::vector<EdgeKind> edge_kinds = {{}};  // in the order of their first use, after the plain one
};

void read_nodes(Reading& reading);
// For the finished model, with its projections.
void drop_unused_tau_minus(Model& model, Notes& notes);
// The result may keep `reading` alive, so it must not be put into reading.model.
std::vector<Projection> read_edges(Reading& reading);

class NodeSets;
void read_inputs(Reading& reading, NodeSets& sets);
// Adds the spikes of one entry of `inputs` to its virtual nodes, unsorted.
void read_spike_input(Reading& reading, NodeSets& sets, const JsonValue& input, bool is_table);
void read_reports(Reading& reading, NodeSets& sets);

// A model_template without its "nest:", in lower case.
std::string nest_name(std::string_view model_template);

}  // namespace spikehelm::sonata
