// The numbers and words that one run of a lesson offers to its text. Their names begin with the run's.
#pragma once

#include "engine/protocol/outcome.h"
#include "ui/workspaces/collectives/lesson_file.h"

namespace spikehelm::ui {

class History;

std::vector<std::string> keysOfRun(const Command& command, bool is_modelled);

// Both throw std::runtime_error if the run cannot tell.
void addOutcome(const std::string& name, const Outcome& outcome, const History& history, NamedValues& values);
void addModelled(const LessonRun& run, NamedValues& values);

}  // namespace spikehelm::ui
