// What was measured under each value of a setting that can be switched during a run, such as the exchange.
#pragma once

#include <map>

#include "ui/store/memory_use.h"
#include "ui/store/series.h"

namespace spikehelm::ui {

// The last two seconds of running with one value of the setting.
struct Trial {
  MemoryUse memory;
  double speed_limit = 0;     // 0 for none
  std::deque<Sample> frames;  // their values are by Metric::index; empty until time has passed

  TimeRange time() const { return {frames.front().time.from_ms, frames.back().time.to_ms}; }
  double perModelSecond(const Metric& metric) const;  // of a rate per frame, summed over its rows
  bool isLimited() const;                             // whether the speed limit sets the speed
};

class Trials {
 public:
  explicit Trials(std::string Frame::*setting) : setting_(setting) {}

  // `totals` is SeriesStore::newestTotals() after that frame, or empty if no time passed in it.
  void add(const Frame& frame, const Sample& totals);
  void cutAt(double time_ms);                         // forgets the frames from that time on
  const Trial* find(const std::string& value) const;  // null if it has not been tried

 private:
  std::string Frame::*setting_;
  std::map<std::string, Trial> trials_;
  std::string running_with_;  // the value in the last frame in which time passed
};

}  // namespace spikehelm::ui
