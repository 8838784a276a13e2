#pragma once

#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

// Builds or reads the model and validates it. Throws InputError, also before reading a file that would take
// this process past `memory_limit` resident bytes, or past what is free.
Model load_model(const ModelOptions& options, std::optional<uint64_t> memory_limit = {});

}  // namespace spikehelm
