// The stimuli that a run was given, and how long each of them really lasted.
#pragma once

#include "engine/protocol/command.h"
#include "ui/store/history.h"

namespace spikehelm::ui {

struct Stimulus {
  const Outcome* outcome = nullptr;  // valid until the history next changes
  command::Stimulate setting;
  TimeRange time;  // it ends early once `cancel` has reached all of its populations
};

// Oldest first, with those of trials.
std::vector<Stimulus> stimuliOf(const History& history);

}  // namespace spikehelm::ui
