// What was measured at each memory level that a run has used.
#pragma once

#include <deque>
#include <map>

#include "engine/protocol/footprint.h"
#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// Of one rank, or the sum over several.
struct MemoryUse {
  Bytes host, device;
  uint64_t resident = 0;  // on the host, as the operating system counts it

  static MemoryUse of(const RankSample& rank);
  static MemoryUse of(const std::vector<RankSample>& ranks);
};

struct Pace {
  double model_ms = 0, wall_s = 0;
  double useful_s = 0;     // summed over the ranks
  double speed_limit = 0;  // the latest in force; 0 for none
};

// The end of the latest stay at one level.
struct LevelTrial {
  static constexpr double kWallSeconds = 2;

  MemoryUse memory;
  std::deque<Pace> frames;  // the newest that together took kWallSeconds

  Pace pace() const;
};

class LevelTrials {
 public:
  void add(const Frame& frame);
  const LevelTrial* find(const std::string& level) const;  // null if it has not been tried

 private:
  std::map<std::string, LevelTrial> trials_;
  std::string level_;
};

}  // namespace spikehelm::ui
