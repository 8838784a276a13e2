// Instantiates the kernels for one lane type. Only the files that do so include it, as it holds every model.
#pragma once

#include "engine/dynamics/registry/dispatch.h"
#include "engine/dynamics/registry/pairing.h"
#include "engine/kernel/normal_draw.h"
#include "engine/network/kernels.h"

namespace spikehelm::kernel {

template <class L>
constexpr Kernels compile_for(const char* name) {
  return {name,          dynamics::step_neurons<L>, poisson_step<L>,         draw_synapses<L>,
          draw_words<L>, draw_normals<L>,           dynamics::pair_spikes<L>};
}

}  // namespace spikehelm::kernel
