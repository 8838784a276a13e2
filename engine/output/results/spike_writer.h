#pragma once

#include "engine/base/clock.h"
#include "engine/output/results/growing_file.h"

namespace spikehelm::results {

// Writes a SONATA spike file as a run goes. Its memory does not grow with the length of the run.
class SpikeWriter {
 public:
  SpikeWriter(std::filesystem::path path, const Model& model);
  ~SpikeWriter();

  void add(std::span<const RecordedSpike> spikes);  // of whole steps, by time, population and neuron
  void close(Step end, bool complete);

 private:
  // A step, and the digest of all spikes up to it.
  struct Mark {
    Step step = 0;
    uint64_t digest = 0;
  };
  struct Source {
    const NodeMap::Part* part = nullptr;  // null for a spike source
    uint64_t first_neuron = 0;
  };
  struct Group {
    GrowingDataset timestamps, node_ids;
    uint32_t full_at = 0;         // where a chunk ends
    std::vector<uint32_t> steps;  // of the waiting spikes, counted from origin_
    std::vector<uint64_t> ids;
    Mark before;  // just before the first that waits
  };

  const NodeMap::Part& part_of(const RecordedSpike& spike) const;
  void add_in_order(std::span<const RecordedSpike> spikes);
  void write(Group& group, bool last);
  void write_all(bool last);
  void mark_what_is_written();

  GrowingFile file_;
  NodeMap nodes_;
  std::vector<Source> sources_;  // by the model's populations
  std::vector<Group> groups_;
  uint32_t chunk_spikes_ = 0;
  Step origin_ = 0;
  Mark whole_, latest_;  // up to where every spike has been taken, and the last spike that has
  Stopwatch since_written_;
  std::vector<double> times_;
};

}  // namespace spikehelm::results
