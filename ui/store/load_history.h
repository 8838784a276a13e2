// How each rank spent its time, over the whole run. Old frames are merged rather than forgotten, and a merge
// keeps their peaks.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

enum class Phase { useful, update, deliver, transfer, wait };

struct Efficiency {
  double balance = 0;        // mean useful time over that of each frame's busiest rank
  double communication = 0;  // the latter, for each thread, over wall time

  double parallel() const { return balance * communication; }
};

class LoadHistory {
 public:
  LoadHistory(const RunInfo& run, size_t most_bytes);

  void add(const Frame& frame);  // one in which time passed

  std::optional<double> beginMs() const;
  size_t bytes() const { return slices_.size() * bytesPerSlice(); }

  // By rank, the most seconds per model second in any frame that touches the range. Empty if none does.
  std::vector<double> peaks(Phase phase, TimeRange range) const;

  std::optional<Efficiency> efficiency(TimeRange range) const;

 private:
  struct Slice {
    TimeRange range;
    double wall_s = 0;
    double mean_s = 0, busiest_s = 0;  // useful
    uint64_t frames = 1;
    std::vector<float> peaks;  // by [phase][rank]
  };

  size_t bytesPerSlice() const;
  std::span<const Slice> slicesIn(TimeRange range) const;
  void mergeTwoOldSlices();

  size_t ranks_, most_slices_;
  double workers_;   // over which a rank's useful time is summed
  double least_ms_;  // a shorter overlap is rounding
  std::vector<Slice> slices_;
};

}  // namespace spikehelm::ui
