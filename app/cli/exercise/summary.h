// What `rounds` and `check` both say of a program's own algorithm.
#pragma once

#include <nlohmann/json.hpp>

#include "engine/protocol/collective/recognition.h"

namespace spikehelm::cli {

nlohmann::ordered_json summary_of(const Recognition& found);
std::string effort_in_words(const Recognition& found);  // with the lower bounds, if there are any

}  // namespace spikehelm::cli
