#pragma once

#include "engine/formats/common/memory_budget.h"
#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

// Reads the SONATA configuration that options.model names, and all that it refers to. Throws InputError.
Model read_sonata_model(const ModelOptions& options, MemoryBudget& budget);

}  // namespace spikehelm
