#pragma once

#include "engine/protocol/command.h"
#include "engine/protocol/frame.h"

namespace spikehelm::ui::activity {

// Empty if the alarm is off, or was set by a later version in words that this one does not know.
inline std::optional<command::Alarm> alarmOf(const Frame& frame) {
  if (frame.alarm.empty()) return std::nullopt;
  const std::optional<Command> command = applied_command({.command = frame.alarm, .applied = true});
  return command && command->is("alarm") ? std::optional(alarm_of(*command)) : std::nullopt;
}

}  // namespace spikehelm::ui::activity
