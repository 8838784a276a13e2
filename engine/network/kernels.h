// The kernels as compiled for one instruction set, and the choice among them at run time.
#pragma once

#include <string_view>
#include <vector>

#include "engine/kernel/poisson_step.h"
#include "engine/kernel/row_draw.h"

namespace spikehelm::dynamics {
struct NeuronTask;
struct PairingTask;
}  // namespace spikehelm::dynamics

namespace spikehelm::kernel {

struct Kernels {
  const char* name;
  uint32_t (*neuron_step)(const dynamics::NeuronTask&);
  void (*poisson_step)(const PoissonTask&);
  void (*draw_synapses)(const Sequence&, uint32_t targets, uint32_t count, uint32_t* out);
  void (*draw_words)(const Sequence&, uint32_t count, uint32_t* out);
  void (*draw_normals)(const Sequence&, uint32_t count, float* out);
  void (*pair_spikes)(const dynamics::PairingTask&);
};

// Those that this processor can run, widest last. All give the same bits.
std::vector<const Kernels*> supported_kernels();

// "auto" is the widest. Throws InputError for a set that this processor lacks.
const Kernels& select_kernels(std::string_view name = "auto");

}  // namespace spikehelm::kernel
