#pragma once

#include <algorithm>
#include <ranges>

namespace spikehelm::ui {

// A stretch (from, to] of model time.
struct TimeRange {
  double from_ms = 0, to_ms = 0;

  double length() const { return to_ms - from_ms; }
  double middle() const { return (from_ms + to_ms) / 2; }
};

// Its length is negative if the ranges do not meet.
inline TimeRange intersection(TimeRange a, TimeRange b) {
  return {std::max(a.from_ms, b.from_ms), std::min(a.to_ms, b.to_ms)};
}

// The items whose member `time` overlaps a range. They must be in order of time.
auto overlapping(const auto& items, TimeRange range) {
  const auto first =
      std::ranges::partition_point(items, [&](const auto& item) { return item.time.to_ms <= range.from_ms; });
  return std::ranges::subrange(first, std::partition_point(first, items.end(), [&](const auto& item) {
                                 return item.time.from_ms < range.to_ms;
                               }));
}

}  // namespace spikehelm::ui
