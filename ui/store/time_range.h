#pragma once

#include <algorithm>

namespace spikehelm::ui {

// A stretch (from, to] of model time.
struct TimeRange {
  double from_ms = 0, to_ms = 0;

  double length() const { return to_ms - from_ms; }
};

inline double overlap(TimeRange a, TimeRange b) {
  return std::max(0.0, std::min(a.to_ms, b.to_ms) - std::max(a.from_ms, b.from_ms));
}

}  // namespace spikehelm::ui
