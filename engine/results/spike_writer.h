#pragma once

#include "engine/base/clock.h"
#include "engine/results/growing_file.h"

namespace spikehelm::results {

// Writes a SONATA spike file as a run goes. Its memory does not grow with the length of the run.
class SpikeWriter {
 public:
  SpikeWriter(std::filesystem::path path, const Model& model);
  ~SpikeWriter();

  void add(std::span<const RecordedSpike> spikes);  // of whole steps, in order of time
  void break_off(Step end);  // writes what is waiting, and leaves the file marked as incomplete
  void finish(Step end);

 private:
  struct Waiting {
    uint32_t steps = 0, neuron = 0;  // the steps count from origin_
  };
  struct Group {
    GrowingDataset timestamps, node_ids;
  };
  struct Buffer {
    std::vector<Waiting> spikes;
    uint32_t full_at = 0;  // where a chunk ends
    uint32_t group = 0;
  };

  void write(Buffer& buffer, bool last);
  void write_all(bool last);
  Step last_whole_step() const;

  GrowingFile file_;
  std::vector<Group> groups_;
  std::vector<Buffer> buffers_;  // by the model's populations
  uint32_t chunk_spikes_ = 0;
  Step origin_ = 0, latest_ = 0;
  Stopwatch since_written_;
  std::vector<double> times_;
  std::vector<uint64_t> ids_;
};

}  // namespace spikehelm::results
