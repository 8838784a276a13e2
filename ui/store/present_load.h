// The load at the cursor. All workspaces take it from here, so that they show the same figures.
#pragma once

#include <QString>

#include "ui/store/run_metrics.h"

namespace spikehelm::ui {

class Session;

struct PresentLoad {
  QString diagnosis;
  std::optional<Efficiency> efficiency;  // any figure in the diagnosis is one of these
};

PresentLoad presentLoad(const Session& session);  // once there is a frame

}  // namespace spikehelm::ui
