#pragma once

#include <QWidget>

#include "ui/store/session.h"

namespace spikehelm::ui::activity {

// They set the engine's rate alarm, and show how it is set, whoever did that.
QWidget* makeAlarmControls(Session& session);

}  // namespace spikehelm::ui::activity
