#pragma once

#include <cmath>
#include <optional>

#include "engine/network/spike.h"

namespace spikehelm {

// Gives each step the double nearest to its decimal time: 0.3, where 3 * 0.1 is 0.30000000000000004.
class TimeGrid {
 public:
  explicit TimeGrid(double dt_ms) : dt_ms_(dt_ms), numerator_(dt_ms) {
    for (double power = 1; decimals_ < kMostDecimals; ++decimals_, power *= 10) {
      if (std::round(dt_ms * power) / power != dt_ms) continue;
      numerator_ = std::round(dt_ms * power);
      denominator_ = power;
      return;
    }
    if (const double per_ms = 1 / dt_ms; per_ms == std::round(per_ms)) {
      numerator_ = 1;
      denominator_ = per_ms;
    }
  }

  double dt_ms() const { return dt_ms_; }
  int decimals() const { return decimals_; }  // that a time needs
  double to_ms(Step step) const { return static_cast<double>(step) * numerator_ / denominator_; }

  // Empty unless the time lies on the grid.
  std::optional<Step> step_at(double ms) const {
    const double steps = ms / dt_ms_;
    if (!(steps >= 0 && steps < 0x1p62)) return std::nullopt;
    const auto step = static_cast<Step>(std::llround(steps));
    if (std::abs(steps - static_cast<double>(step)) > 1e-6 + 1e-15 * steps) return std::nullopt;
    return step;
  }

 private:
  static constexpr int kMostDecimals = 9;

  double dt_ms_, numerator_, denominator_ = 1;
  int decimals_ = 0;
};

}  // namespace spikehelm
