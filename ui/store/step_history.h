// The areas' spike counts in every step of the newest frames, within a budget of memory.
#pragma once

#include <optional>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

struct StepCounts {
  TimeRange time;
  std::vector<double> spikes;  // one for each step
};

class StepHistory {
 public:
  StepHistory(const RunInfo& run, size_t most_bytes)
      : dt_ms_(run.dt_ms), areas_(run.areas.size()), pieces_(most_bytes) {}

  void add(const Frame& frame);  // time must have passed in it, after the frame before
  void cutAt(double time_ms);    // forgets the frames from that time on
  size_t bytes() const { return pieces_.bytes(); }

  // The spikes of one area, or of all, in the last steps of the range. It goes back `most` steps, or to a
  // gap.
  StepCounts counts(std::optional<uint32_t> area, TimeRange range, size_t most) const;

 private:
  struct Count {
    uint32_t step = 0, spikes = 0;
  };

  struct Piece {
    int64_t begin = 0, end = 0;    // steps
    std::vector<Count> counts;     // by area
    std::vector<uint32_t> starts;  // of each area's counts, and their end
  };

  double dt_ms_;
  size_t areas_;
  BoundedLog<Piece> pieces_;
};

}  // namespace spikehelm::ui
