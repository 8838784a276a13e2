#pragma once

#include <QWidget>

#include "engine/protocol/command.h"
#include "ui/store/session.h"

namespace spikehelm::ui::activity {

// Empty if the alarm is off, or was set by a later version in words that this one does not know.
std::optional<command::Alarm> alarmOf(const Frame& frame);

// They set the engine's rate alarm, and show how it is set, whoever did that.
QWidget* makeAlarmControls(Session& session);

}  // namespace spikehelm::ui::activity
