#pragma once

#include <optional>

#include "ui/store/time_range.h"

namespace spikehelm::ui {

// What the user is looking at. All workspaces share one, through the Session.
struct Focus {
  std::optional<double> cursor_ms;  // if empty, the views follow the newest frame
  std::optional<TimeRange> zoom;    // if empty, the time axes end at the newest frame
  std::optional<uint32_t> area, rank;
};

}  // namespace spikehelm::ui
