// A vector of this width holds two batches. Arrays are padded to only one, so AVX2's kernels take what is
// left.
#include "engine/dynamics/registry/dispatch.h"
#include "engine/kernel/normal_draw.h"
#include "engine/kernel/simd_lanes.h"
#include "engine/network/kernels.h"

namespace spikehelm::kernel {

extern const Kernels kAvx2Kernels;

namespace {

using L = Avx512Lanes;

// How many of `count` numbers lie in pairs of batches. The last batch may be partly used.
uint32_t in_pairs(uint32_t count, uint32_t batch) { return (count + batch - 1) / (2 * batch) * (2 * batch); }

uint32_t step_neurons(const dynamics::NeuronTask& task) {
  return task.stride % L::width == 0 ? dynamics::step_neurons<L>(task) : kAvx2Kernels.neuron_step(task);
}

void step_poisson(const PoissonTask& task) {
  PoissonTask part = task;
  part.neurons = in_pairs(task.neurons, kPoissonBatch);
  poisson_step<L>(part);
  if (part.neurons >= task.neurons) return;
  part.sequence = task.sequence.from(poisson_positions_of(part.neurons));
  part.input += part.neurons;
  part.neurons = task.neurons - part.neurons;
  kAvx2Kernels.poisson_step(part);
}

// `more` are the arguments between the sequence and the count.
template <auto kWide, auto kNarrow, class T, class... More>
void draw(const Sequence& sequence, More... more, uint32_t count, T* out) {
  const uint32_t done = in_pairs(count, kBatchWords);
  if (done > 0) kWide(sequence, more..., done, out);
  if (done >= count) return;
  (kAvx2Kernels.*kNarrow)(sequence.from(positions_of(done)), more..., count - done, out + done);
}

void pair_spikes(const dynamics::PairingTask& task) { kAvx2Kernels.pair_spikes(task); }

}  // namespace

extern const Kernels kAvx512Kernels = {"avx512",
                                       step_neurons,
                                       step_poisson,
                                       draw<draw_synapses<L>, &Kernels::draw_synapses, uint32_t, uint32_t>,
                                       draw<draw_words<L>, &Kernels::draw_words, uint32_t>,
                                       draw<draw_normals<L>, &Kernels::draw_normals, float>,
                                       pair_spikes};

}  // namespace spikehelm::kernel
