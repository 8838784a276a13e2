#pragma once

#include <queue>

#include "engine/output/results/stored_file.h"

namespace spikehelm::results {

// Streams a run's spikes.h5 in order of time, node population and node id, with bounded memory.
class SpikeFileReader {
 public:
  explicit SpikeFileReader(const StoredRun& run);  // throws InputError

  const StoredFile& file() const { return file_; }

  uint64_t rows() const { return rows_; }  // also those beyond the file's end()

  // The population indexes file().nodes().parts(). Damage throws InputError, at the latest after the last
  // spike, when the digest is compared with the file's checksum and with the report.
  std::optional<RecordedSpike> next();

 private:
  struct Cursor {
    const NodeMap::Group* group = nullptr;
    uint64_t rows = 0, rows_read = 0;
    std::vector<double> times;
    std::vector<uint64_t> ids;
    size_t at = 0;
    RecordedSpike head;
    uint64_t head_id = 0;
  };
  using Place = std::pair<Step, uint32_t>;  // the step of a cursor's next spike, and its group

  bool advance(Cursor& cursor);
  void refill(Cursor& cursor);

  StoredFile file_;
  std::optional<uint64_t> expected_digest_;
  uint64_t digest_ = 0, block_ = 0, rows_ = 0;
  std::vector<Cursor> cursors_;  // by group
  std::priority_queue<Place, std::vector<Place>, std::greater<>> queue_;
};

}  // namespace spikehelm::results
