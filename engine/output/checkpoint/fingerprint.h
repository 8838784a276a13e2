#pragma once

#include "engine/model/model.h"

namespace spikehelm {

// A hash of all in a model that its spikes and result files depend on. Checkpoints store it, so it must give
// the same for the same model in every later version.
uint64_t fingerprint(const Model& model);

}  // namespace spikehelm
