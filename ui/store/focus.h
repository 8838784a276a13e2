#pragma once

#include <optional>

#include "ui/store/history.h"

namespace spikehelm::ui {

// What the user is looking at. All workspaces share one, through the Session.
struct Focus {
  std::optional<double> cursor_ms;  // empty follows the newest frame
  std::optional<TimeRange> zoom;    // empty follows it too, over the session's span
  std::optional<uint32_t> area, rank;
};

}  // namespace spikehelm::ui
