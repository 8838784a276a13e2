#pragma once

#include "engine/model/load.h"

namespace spikehelm {

// Reads the SONATA configuration that options.model names, and all that it refers to. Throws InputError.
Model read_sonata_model(const ModelOptions& options);

}  // namespace spikehelm
