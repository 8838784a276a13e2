#pragma once

#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

// Builds or reads the model and validates it. Throws InputError, also before reading a file that would take
// this process past `memory_limit` resident bytes, or past what is free. In a job of several `ranks`, listed
// synapses stay in their files, from which each rank reads its own when it builds its tiles.
Model load_model(const ModelOptions& options, std::optional<uint64_t> memory_limit = {}, uint32_t ranks = 1);

// The same for what a model file would hold, as a program has made it.
struct TomlValue;
Model load_model(const TomlValue& document, const ModelOptions& options,
                 std::optional<uint64_t> memory_limit = {}, uint32_t ranks = 1);

}  // namespace spikehelm
