// What was measured with each exchange that a run has used.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "ui/store/time_range.h"
#include "ui/store/volume.h"

namespace spikehelm::ui {

struct ExchangeCost {
  TimeRange range;
  double model_ms = 0, wall_s = 0;
  double transfer_s = 0, wait_s = 0;  // the mean over the ranks
  Volume volume;                      // of all ranks
  double speed_limit = 0;             // 0 for none
};

class ExchangeTrials {
 public:
  static constexpr double kWallSeconds = 2;

  void add(const Frame& frame);  // one in which time passed

  // Over the last kWallSeconds of the latest stay with an exchange. Empty if it has not been tried.
  std::optional<ExchangeCost> find(const std::string& exchange) const;

 private:
  std::map<std::string, std::deque<ExchangeCost>> frames_;
  std::string exchange_;
};

}  // namespace spikehelm::ui
