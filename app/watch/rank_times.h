// Shares out one rank's times, which it reports at moments of its own, among the frames.
#pragma once

#include "app/watch/program_state.h"
#include "engine/protocol/frame.h"

namespace spikehelm::watch {

class RankTimes {
 public:
  void add(Nanoseconds time, Nanoseconds since_begin, const tap::Report::Head& head);
  double useful_s() const { return points_.empty() ? 0 : points_.back().sums[kUseful]; }

  // What a rank that has not reported up to a frame's end is taken to have done. Later frames correct it.
  struct Guess {
    bool is_running = false, is_in_mpi = false, is_stopped = false;
  };

  // The times up to `end` that no frame has had, but no more than `most_s` of each.
  RankSample take(Nanoseconds end, double most_s, Guess guess);

 private:
  enum Kind { kUseful, kInMpi, kQueued, kStopped, kAsleep, kKinds };
  using Sums = std::array<double, kKinds>;

  struct Point {
    Nanoseconds time = 0;
    Sums sums{};
  };

  std::deque<Point> points_;
  Sums given_{};
  uint64_t resident_bytes_ = 0;
};

}  // namespace spikehelm::watch
