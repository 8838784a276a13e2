#pragma once

#include <functional>
#include <optional>

#include "catalyst/wire/connection_file.h"

namespace spikehelm::view {

// Asked before each try to reach an engine, so it must not wait. It gives nothing while there is no way
// there, and throws once there will be none.
using Route = std::function<std::optional<Connection>()>;

}  // namespace spikehelm::view
