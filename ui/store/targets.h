// The areas and populations that a stimulus can reach.
#pragma once

#include <QString>

#include "engine/protocol/frame.h"

namespace spikehelm::ui {

// Areas first, and none that only replays spikes.
std::vector<std::string> stimulusTargets(const RunInfo& run);

// `all`, and the patterns that suit the model's names, such as */4I. Each stands for several populations.
std::vector<std::string> targetPatterns(const RunInfo& run);

// Those with neurons that a target stands for, in order; none if the run has no such target.
std::vector<uint32_t> populationsOf(const RunInfo& run, const std::string& target);

// Of a spike's weight: as in "nS", or "pA or mV" for an area with both kinds of neuron. It is empty for
// neurons that only repeat spikes.
QString weightUnit(const RunInfo& run, const std::string& target);

}  // namespace spikehelm::ui
