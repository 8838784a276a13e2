#pragma once

#include <string>
#include <vector>

namespace spikehelm {

// The words that a steering command can begin with, in alphabetical order.
std::vector<std::string> steering_verbs();

}  // namespace spikehelm
