#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// Throws InputError, naming the population or projection, unless the engine can run the model as it is.
void validate(const Model& model);

// The same for the values of one population.
void validate(const Population& population, double dt_ms);

}  // namespace spikehelm
