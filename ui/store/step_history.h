// The areas' spike counts in every step of the newest frames, within a budget of memory.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

struct StepCounts {
  TimeRange time;
  std::vector<double> spikes;  // one for each step
};

class StepHistory {
 public:
  StepHistory(const RunInfo& run, size_t most_bytes)
      : dt_ms_(run.dt_ms), areas_(run.areas.size()), most_bytes_(most_bytes) {}

  void add(const Frame& frame);  // one in which time passed, after those before it
  size_t bytes() const { return bytes_; }

  // Of one area or of all, in the last unbroken run of steps in the range, `most` at most.
  StepCounts counts(std::optional<uint32_t> area, TimeRange range, size_t most) const;

 private:
  struct Count {
    uint32_t step = 0, spikes = 0;
  };

  struct Piece {
    int64_t begin = 0, end = 0;    // steps
    std::vector<Count> counts;     // by area
    std::vector<uint32_t> starts;  // of each area's counts, and their end

    size_t bytes() const;
  };

  double dt_ms_;
  size_t areas_, most_bytes_, bytes_ = 0;
  std::deque<Piece> pieces_;
};

}  // namespace spikehelm::ui
