// A vector of this width holds two batches.
#include "engine/dynamics/registry/dispatch.h"
#include "engine/kernel/normal_draw.h"
#include "engine/kernel/simd_lanes.h"
#include "engine/network/kernels.h"

namespace spikehelm::kernel {

extern const Kernels kAvx2Kernels;

namespace {

using L = Avx512Lanes;

// For arrays that are padded to only one batch, AVX2's kernel takes an odd one.
template <auto kWide, auto kNarrow, class T>
void draw(const Sequence& sequence, uint32_t count, T* out) {
  const uint32_t done = (count + kBatchWords - 1) / (2 * kBatchWords) * (2 * kBatchWords);
  if (done > 0) kWide(sequence, done, out);
  if (done >= count) return;
  (kAvx2Kernels.*kNarrow)(sequence.from(positions_of(done)), count - done, out + done);
}

void pair_spikes(const dynamics::PairingTask& task) { kAvx2Kernels.pair_spikes(task); }

}  // namespace

extern const Kernels kAvx512Kernels = {"avx512",
                                       dynamics::step_neurons<L>,
                                       poisson_step<L>,
                                       draw_synapses<L>,
                                       draw<draw_words<L>, &Kernels::draw_words, uint32_t>,
                                       draw<draw_normals<L>, &Kernels::draw_normals, float>,
                                       pair_spikes};

}  // namespace spikehelm::kernel
