#include "app/watch/rank_times.h"

namespace spikehelm::watch {

void RankTimes::add(Nanoseconds time, Nanoseconds since_begin, const tap::Report::Head& head) {
  Sums sums = points_.empty() ? Sums{} : points_.back().sums;
  sums[kUseful] = seconds(since_begin - head.in_mpi);
  sums[kInMpi] = seconds(head.in_mpi);
  sums[kQueued] += head.queued_s;
  sums[kStopped] += head.stopped_s;
  sums[kAsleep] += head.asleep_s;
  points_.push_back({time, sums});
  resident_bytes_ = head.resident_bytes;
}

RankSample RankTimes::take(Nanoseconds end, double most_s, Guess guess) {
  while (points_.size() > 1 && points_[1].time <= end) points_.pop_front();
  if (points_.empty() || points_[0].time > end) return {};
  Sums sums = points_[0].sums;
  const double beyond_s = seconds(end - points_[0].time);
  if (points_.size() > 1) {
    const double share = beyond_s / seconds(points_[1].time - points_[0].time);
    for (size_t kind = 0; kind < kKinds; ++kind) sums[kind] += share * (points_[1].sums[kind] - sums[kind]);
  } else if (guess.is_running) {
    sums[guess.is_in_mpi ? kInMpi : kUseful] += beyond_s;
    if (guess.is_stopped) sums[kStopped] += beyond_s;
  }
  const auto take_of = [&](Kind kind) {
    const double more_s = std::clamp(sums[kind] - given_[kind], 0.0, most_s);
    given_[kind] += more_s;
    return more_s;
  };
  return {.exchange_s = take_of(kInMpi),
          .rss_bytes = resident_bytes_,
          .program_s = take_of(kUseful),
          .queued_s = take_of(kQueued),
          .stopped_s = take_of(kStopped),
          .asleep_s = take_of(kAsleep)};
}

}  // namespace spikehelm::watch
