#pragma once

#include "engine/simulation/config.h"

namespace spikehelm::commands {

// What each verb of protocol/verbs.cpp does, for Config::actions.
std::map<std::string, Action> actions();

}  // namespace spikehelm::commands
