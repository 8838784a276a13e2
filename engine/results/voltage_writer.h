#pragma once

#include "engine/base/clock.h"
#include "engine/results/growing_file.h"

namespace spikehelm::results {

// Writes the potentials of Population::recorded_neurons as a SONATA report, as a run goes.
class VoltageWriter {
 public:
  VoltageWriter(std::filesystem::path path, const Model& model);
  ~VoltageWriter();

  static size_t recorded_neurons(const Model& model);

  void add(std::span<const float> potentials);  // of whole steps, each in model order
  void break_off();  // writes what is waiting, and leaves the file marked as incomplete
  void finish();

 private:
  struct Group {
    std::string path;
    size_t neurons = 0;
    GrowingDataset data;
  };

  void add_group(const Population& population, uint32_t order);
  void write_times(const Group& group);
  void write(bool last);

  GrowingFile file_;
  size_t columns_, chunk_rows_;
  std::vector<Group> groups_;
  std::vector<float> waiting_;
  Step written_ = 0;
  Stopwatch since_written_;
};

}  // namespace spikehelm::results
