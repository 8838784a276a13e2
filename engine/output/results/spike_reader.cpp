#include "engine/output/results/spike_reader.h"

namespace spikehelm::results {

bool SpikeReader::can_read(const StoredRun& run) {
  return run.has(kSpikeFile) ||
         (run.has_only_journal_for(kSpikeFile) && JournalReader(run.folder).has_spikes());
}

SpikeReader::SpikeReader(const StoredRun& run) {
  if (!can_read(run)) {
    refuse("{}: this run has no {}, as after --record none; its rates can still be exported",
           run.folder.string(), kSpikeFile);
  }
  if (run.has(kSpikeFile)) {
    file_.emplace(run);
  } else {
    journal_.emplace(run.folder);
  }
}

std::optional<RecordedSpike> SpikeReader::next() {
  if (file_) return file_->next();
  while (given_ == frame_.spikes.size()) {
    std::optional<Stretch> frame = journal_->next();
    if (!frame) return std::nullopt;
    frame_ = std::move(*frame);
    sort_by_time(frame_, nodes());
    given_ = 0;
  }
  return frame_.spikes[given_++];
}

}  // namespace spikehelm::results
