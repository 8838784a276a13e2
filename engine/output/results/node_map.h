// The user's names for the simulated neurons: a node population, and an id within it.
#pragma once

#include <map>

#include "engine/base/hash.h"
#include "engine/model/variables.h"
#include "engine/network/spike.h"

namespace spikehelm::results {

class NodeMap {
 public:
  // One of the model's simulated populations. Only its name, size and node ids are filled in.
  struct Part : Population {
    uint64_t order = 0;         // its place among the simulated ones
    uint64_t first_neuron = 0;  // among all simulated neurons
    uint32_t group = 0;

    uint64_t id_of(uint32_t index) const { return node_ids.empty() ? index : node_ids[index]; }
  };

  // A node population.
  struct Group {
    std::string name;
    uint64_t neurons = 0;
    uint64_t order = 0;  // that of its first part
    std::vector<uint32_t> parts;
  };

  // A recorded variable, which has a file of its own.
  struct Report {
    RecordedVariable variable;
    std::vector<std::vector<uint64_t>> ids;  // of its neurons, by group and ascending

    // The steps by which its values are read late, so that its file ends before the run does.
    Step lag() const { return variable.late ? 1 : 0; }
    Step end_of(Step run_end) const { return run_end - std::min(run_end, lag()); }
  };

  // A recorded value's report and group, and its place among their ids.
  struct Column {
    uint32_t report = 0, group = 0, place = 0;
  };

  NodeMap() = default;
  explicit NodeMap(const Model& model) : NodeMap(model, recorded_variables(model)) {}
  NodeMap(const Model& model, const std::vector<RecordedVariable>& variables);

  void add(Part part, const std::string& node_population);  // in model order

  const std::vector<Part>& parts() const { return parts_; }
  const std::vector<Group>& groups() const { return groups_; }
  const std::vector<Report>& reports() const { return reports_; }  // these two only from a model
  const std::vector<Column>& columns() const { return columns_; }
  uint64_t neurons() const { return neurons_; }

  // Whether the user's name for any of its neurons differs from the model's.
  bool renames(const Group& group) const;

  // Sets the spike's population, as an index into parts(), and its neuron. False if there is no such node.
  bool find(const Group& group, uint64_t id, RecordedSpike& spike) const;

  uint64_t id_limit(const Group& group) const;  // one more than its highest id
  uint64_t checksum(const Group& group) const;

  // What a spike adds to the run's digest. Its population indexes parts().
  uint64_t hash(const RecordedSpike& spike) const {
    return hash_words(spike.step, parts_[spike.population].first_neuron + spike.neuron);
  }

 private:
  std::vector<Part> parts_;
  std::vector<Group> groups_;
  std::vector<Report> reports_;
  std::vector<Column> columns_;
  std::map<std::string, uint32_t> by_name_;
  uint64_t neurons_ = 0;
};

}  // namespace spikehelm::results
