#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>

namespace spikehelm {

// Decides, on rank 0, how many steps to run between two control messages: a few milliseconds' worth, so that
// commands are prompt for any size of model, and no more than the speed limit allows.
class Pacer {
 public:
  Pacer(uint32_t window, double dt_ms) : window_(window), dt_s_(dt_ms / 1000), steps_(window) {}

  std::optional<double> limit() const { return limit_; }
  void set_limit(std::optional<double> factor, double clock_s) {
    limit_ = factor;
    allowed_until_s_ = clock_s;
  }

  void set_window(uint32_t window) { window_ = window; }

  // `steps` took `seconds` to run.
  void observe(uint64_t steps, double seconds) {
    if (steps == 0) return;
    const double fitting = kRoundSeconds * static_cast<double>(steps) / std::max(seconds, 1e-9);
    const auto wanted = static_cast<uint32_t>(std::min({fitting, 2.0 * steps_, kMostSteps}));
    steps_ = std::max(wanted / window_, 1U) * window_;
  }

  // How long to hold back before the next grant.
  double wait_s(double clock_s) const {
    return limit_ ? std::max(allowed_until_s_ + std::max(kRoundSeconds, step_s()) - clock_s, 0.0) : 0;
  }

  uint32_t grant(double clock_s, uint32_t most) {
    if (!limit_) return std::min(steps_, most);
    // Time lost to a slow stretch is not made up by a burst.
    allowed_until_s_ = std::max(allowed_until_s_, clock_s - std::max(0.1, 2 * step_s()));
    const double granted = std::clamp(std::floor((clock_s - allowed_until_s_) / step_s()), 0.0,
                                      1.0 * std::min(4 * steps_, most));
    allowed_until_s_ += granted * step_s();
    return static_cast<uint32_t>(granted);
  }

 private:
  static constexpr double kRoundSeconds = 5e-3, kMostSteps = 2048;

  double step_s() const { return dt_s_ / limit_.value_or(1); }

  uint32_t window_;
  double dt_s_;
  uint32_t steps_;
  std::optional<double> limit_;
  double allowed_until_s_ = 0;
};

}  // namespace spikehelm
