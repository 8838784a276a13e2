// The steps by which read_toml_model() turns a file into a model.
#pragma once

#include <map>

#include "engine/formats/toml/lists.h"
#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

using PopulationIndex = std::map<std::string, uint32_t>;

Population read_population(const TomlValue& section, TableContext& context);
Projection read_projection(const TomlValue& section, const Model& model, const PopulationIndex& populations,
                           TableContext& context);

// Applies --scale and --indegree-scale to the model that was read from `root`.
void scale_model(Model& model, const TomlValue& root, const ModelOptions& options);

}  // namespace spikehelm
