#pragma once

#include "engine/base/error.h"
#include "engine/protocol/command.h"
#include "engine/protocol/frame.h"

namespace spikehelm::ui::activity {

// Empty if the alarm is off, or was set by a later version in words that this one does not know.
inline std::optional<command::Alarm> alarmOf(const Frame& frame) {
  if (frame.alarm.empty()) return std::nullopt;
  try {
    const Command parsed = parse_command(frame.alarm);
    return parsed.is("alarm") ? std::optional(alarm_of(parsed)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace spikehelm::ui::activity
