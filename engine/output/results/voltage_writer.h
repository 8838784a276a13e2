#pragma once

#include "engine/base/clock.h"
#include "engine/output/results/growing_file.h"

namespace spikehelm::results {

// Writes the potentials of Population::recorded_neurons as a SONATA report, as a run goes.
class VoltageWriter {
 public:
  VoltageWriter(std::filesystem::path path, const Model& model);
  ~VoltageWriter();

  static size_t recorded_neurons(const Model& model);

  void add(std::span<const float> potentials);  // of whole steps, each in model order
  void close(bool complete);

 private:
  struct Group {
    std::string path;
    uint64_t order = 0;
    std::vector<uint32_t> columns;  // where a step has its neurons, by node id
    GrowingDataset data;
    std::vector<float> waiting;
  };
  using Columns = std::vector<std::pair<uint64_t, uint32_t>>;  // a node id, and its place in a step

  void add_group(const NodeMap& nodes, const NodeMap::Group& group, const Columns& columns, bool stays_open);
  void write_times(const Group& group);
  void write(bool last);

  GrowingFile file_;
  size_t columns_, chunk_rows_;
  std::vector<Group> groups_;
  Step taken_ = 0, written_ = 0;
  uint64_t checksum_ = 0;  // of what has been taken
  Stopwatch since_written_;
};

}  // namespace spikehelm::results
