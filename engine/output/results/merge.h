// Makes spikes.h5 and the files of the recorded variables from a journal. Each rank reads its own part, hands
// every other rank what falls into that rank's stretch of time, and sorts and writes its own stretch. They go
// through the run in rounds of a few MiB for each rank, and no rank opens another's part of the journal,
// beyond its outline.
#pragma once

#include "engine/comm/communicator.h"
#include "engine/output/results/journal.h"

namespace spikehelm::results {

// What the journal holds in all its parts.
struct JournalTotals {
  Step end = 0;
  std::vector<uint64_t> spikes_by_group;
  uint64_t digest = 0;  // only rank 0 needs it
};

// The name under which a result file is written, until it is whole.
std::filesystem::path draft_of(const std::filesystem::path& folder, std::string_view file);
void remove_drafts(const std::filesystem::path& folder);
void rename_drafts(const std::filesystem::path& folder);  // to their lasting names

// All `ranks` call it, and all must see the folder. When it returns, the drafts are on the disk and have been
// read back. If it fails, it removes them and throws SharedFailure.
void write_drafts(const Communicator& ranks, const std::filesystem::path& folder, const JournalTotals& totals,
                  bool complete);

}  // namespace spikehelm::results
