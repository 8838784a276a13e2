#pragma once

#include "engine/formats/common/memory_budget.h"
#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

// Reads the model file that options.model names, and the tables beside it. Throws InputError.
Model read_toml_model(const ModelOptions& options, MemoryBudget& budget);

// The same from a tree in memory. The tables that it names are found beside `options.model`.
struct TomlValue;
Model read_toml_model(const TomlValue& root, const ModelOptions& options, MemoryBudget& budget);

}  // namespace spikehelm
