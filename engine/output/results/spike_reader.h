#pragma once

#include "engine/output/results/journal.h"
#include "engine/output/results/spike_file_reader.h"

namespace spikehelm::results {

// Streams a run's spikes in order of time, node population and node id. They come from spikes.h5, or from the
// journal of an unfinished run that has no such file. Every failure is an InputError.
class SpikeReader {
 public:
  explicit SpikeReader(const StoredRun& run);

  static bool can_read(const StoredRun& run);

  const NodeMap& nodes() const { return file_ ? file_->file().nodes() : journal_->nodes(); }
  TimeGrid grid() const { return file_ ? file_->file().grid() : journal_->grid(); }
  bool knows_node_ids() const { return !file_ || file_->file().has_checksum(); }  // format 1 does not

  std::optional<RecordedSpike> next();  // its population indexes nodes().parts()
  Step end() const { return file_ ? file_->file().end() : journal_->end(); }  // known after the last spike

 private:
  std::optional<SpikeFileReader> file_;
  std::optional<JournalReader> journal_;
  Stretch frame_;
  size_t given_ = 0;  // of the frame's spikes
};

}  // namespace spikehelm::results
