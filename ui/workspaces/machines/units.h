#pragma once

#include <array>

#include "ui/store/wording.h"

namespace spikehelm::ui {

// In the largest of four units, each a thousand times the last, that leaves a whole part.
inline QString formatIn(double value, const std::array<const char*, 4>& units) {
  size_t unit = 0;
  for (; value >= 999.5 && unit + 1 < units.size(); ++unit) value /= 1000;
  return formatValue(value) + ' ' + units[unit];
}

inline QString formatSize(double bytes) { return formatIn(bytes, {"B", "kB", "MB", "GB"}); }
inline QString formatSeconds(double seconds) { return formatIn(1e9 * seconds, {"ns", "µs", "ms", "s"}); }

}  // namespace spikehelm::ui
