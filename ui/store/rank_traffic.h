// The traffic between ranks over a stretch of a run.
#pragma once

#include "ui/store/history.h"

namespace spikehelm::ui {

// Between two ranks, or two areas.
struct Flow {
  uint32_t from = 0, to = 0;
  Volume volume;  // per model second
};

struct RankTraffic {
  TimeRange range;
  std::string exchange;
  bool counts_needed = false;
  std::vector<uint32_t> owners;  // by tile
  std::vector<Flow> flows;       // in order of sender, then receiver
  Volume total;
  std::vector<double> waiting;  // by rank, as a share of wall time
};

// The frames at the end of `range` that have one exchange and one placement, so that one label fits them.
std::vector<FramePart> steadyFrames(const History& history, TimeRange range);

// Over those frames. Empty if none is kept.
std::optional<RankTraffic> rankTraffic(const History& history, TimeRange range);

}  // namespace spikehelm::ui
