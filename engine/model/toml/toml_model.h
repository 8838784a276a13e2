#pragma once

#include "engine/model/load.h"

namespace spikehelm {

// Reads the model file that options.model names, and the tables beside it. Throws InputError.
Model read_toml_model(const ModelOptions& options);

}  // namespace spikehelm
