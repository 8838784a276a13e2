// The load at the cursor, as every workspace states it.
#pragma once

#include <QString>

#include "ui/store/load_history.h"

namespace spikehelm::ui {

class Session;

struct PresentLoad {
  QString diagnosis;
  std::optional<Efficiency> efficiency;  // any figure in the diagnosis is one of these
};

PresentLoad presentLoad(const Session& session);  // once there is a frame

}  // namespace spikehelm::ui
