// The parts of validate() for sheets and for projections that depend on distance.
#pragma once

#include "engine/model/checks.h"

namespace spikehelm {

void check_sheet(const Checker& check, const Sheet& sheet, uint32_t neurons);

// It also settles the projection, so that the ranges of its weights and delays are known.
void check_spatial_rule(const Checker& check, const Model& model, Projection& projection);

}  // namespace spikehelm
