// Spikes and work over a whole run of any length, in buckets that widen tenfold whenever they outgrow their
// budget. Every sum stays exact; only the resolution is lost.
#pragma once

#include <deque>
#include <optional>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/grouping.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

// What the ranks spent on a stretch of model time.
struct Work {
  double model_ms = 0;  // how much of the stretch the history covers
  double wall_s = 0;
  std::vector<double> useful_s;  // by rank
  double busiest_s = 0;          // the useful time of each frame's busiest rank, summed

  std::optional<double> balance() const;  // the mean over that; empty if nothing was done
  size_t busiestRank() const;
};

class Summary {
 public:
  Summary(const RunInfo& run, size_t most_bytes);

  void add(const Frame& frame, const RunInfo& run);  // one in which time passed, after those before it

  double bucketMs() const { return static_cast<double>(bins_per_bucket_) * bin_ms_; }
  size_t bytes() const { return buckets_.size() * bytesPerBucket(); }

  // Over the buckets whose middle is in the range, in the form that History gives them.
  std::vector<double> rates(Grouping grouping, TimeRange range, const RunInfo& run) const;
  Work work(TimeRange range) const;

 private:
  struct Bucket {
    uint64_t index = 0;
    std::vector<double> sums;  // model, wall and busiest time; then by rank, by area and by population
  };

  size_t bytesPerBucket() const { return sizeof(Bucket) + columns_ * sizeof(double); }
  std::vector<double>& sumsOf(uint64_t index);
  std::vector<double> total(TimeRange range, size_t first_column, size_t columns) const;
  void widen();

  double bin_ms_;
  size_t first_area_, first_population_, columns_, most_buckets_;
  uint64_t bins_per_bucket_ = 1;
  std::deque<Bucket> buckets_;  // those that a frame touched
};

}  // namespace spikehelm::ui
