#pragma once

#include <filesystem>

#include "engine/protocol/collective/recognition.h"

namespace spikehelm {

// From the folder of a watched program. Throws InputError, which names the folder.
Recognition read_own_algorithm(const std::filesystem::path& folder);

}  // namespace spikehelm
