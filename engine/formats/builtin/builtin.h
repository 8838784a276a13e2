// The models that need no model file. load_model() checks the options before, and the result after.
#pragma once

#include "engine/model/model.h"
#include "engine/model/options.h"

namespace spikehelm {

Model balanced_model(const ModelOptions& options);
Model brunel_model(const ModelOptions& options);
Model cortex_model(const ModelOptions& options);
Model microcircuit_model(const ModelOptions& options);
Model multi_area_model(const ModelOptions& options);

}  // namespace spikehelm
