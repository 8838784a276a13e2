// The traffic between ranks over a stretch of a run.
#pragma once

#include "ui/store/history.h"
#include "ui/store/volume.h"

namespace spikehelm::ui {

// The engine sums the traffic of many ranks over blocks of so many. With few ranks, each is its own block.
inline uint32_t ranksPerBlock(const RunInfo& run) {
  return std::max(1U, std::min(run.ranks_per_block, run.ranks));
}

// The ranks in each of at most `most` groups, none of which cuts a block.
uint32_t ranksPerGroup(const RunInfo& run, uint32_t most);

// Between two blocks of ranks, numbered from 0, or between two areas.
struct Flow {
  uint32_t from = 0, to = 0;
  Volume volume;  // per model second
};

struct RankTraffic {
  TimeRange range;
  std::string exchange;
  uint32_t ranks_per_block = 1;
  std::vector<uint32_t> owners;  // by tile; they are ranks, not blocks
  std::vector<Flow> flows;       // in order of sender, then receiver
  Volume total;
  std::vector<double> waiting;  // by rank, as a share of wall time
};

// It covers the end of `range`, back to the last change of exchange or placement, so that one label fits all
// of it. It is empty if no frame of the range is kept.
std::optional<RankTraffic> rankTraffic(const History& history, TimeRange range);

}  // namespace spikehelm::ui
