// The areas and populations that a stimulus can reach.
#pragma once

#include <QString>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// Areas first, and none that only replays spikes.
std::vector<std::string> stimulusTargets(const RunInfo& run);

// Of a spike's weight: "pA", "mV", or "pA or mV" for an area with both kinds of neuron.
QString weightUnit(const RunInfo& run, const std::string& target);

}  // namespace spikehelm::ui
