#pragma once

#include "engine/teaching/machine/figures.h"
#include "engine/teaching/machine/neighbours.h"

namespace spikehelm {

// The narrowest bisection that a local search finds from several starts. It ends early at `at_least`.
Bisection search_cut(const Machine& machine, const Neighbours& neighbours, uint32_t at_least,
                     const std::stop_token& stop);

}  // namespace spikehelm
