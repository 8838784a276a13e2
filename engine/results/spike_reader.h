#pragma once

#include <queue>

#include "engine/results/stored_file.h"

namespace spikehelm::results {

// Streams a run's spikes.h5 in order of time, population and neuron, with bounded memory.
class SpikeReader {
 public:
  explicit SpikeReader(const StoredRun& run);  // throws InputError

  const StoredFile& file() const { return file_; }

  // The population indexes file().populations(). Damage throws InputError, at the latest after the last
  // spike, when the digest is compared with the report's.
  std::optional<RecordedSpike> next();

 private:
  struct Cursor {
    uint64_t first_neuron = 0;
    uint64_t rows = 0, rows_read = 0;
    std::vector<double> times;
    std::vector<uint64_t> ids;
    size_t at = 0;
    RecordedSpike head;
  };
  using Place = std::pair<Step, uint32_t>;  // of a cursor's head

  bool advance(Cursor& cursor);
  void refill(Cursor& cursor);

  StoredFile file_;
  std::optional<uint64_t> expected_digest_;
  uint64_t digest_ = 0, block_ = 0;
  std::vector<Cursor> cursors_;
  std::priority_queue<Place, std::vector<Place>, std::greater<>> queue_;
};

}  // namespace spikehelm::results
