#pragma once

#include "engine/protocol/command.h"

namespace spikehelm::ui {

// The engine's word that a neuron or a weight has run away. It answers no command.
inline bool isFault(const Outcome& outcome) { return !outcome.applied && outcome.origin == kEngineOrigin; }

}  // namespace spikehelm::ui
