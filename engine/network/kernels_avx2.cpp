#include "engine/kernel/simd_lanes.h"
#include "engine/network/kernels_for.h"

namespace spikehelm::kernel {

extern const Kernels kAvx2Kernels = compile_for<Avx2Lanes>("avx2");

}  // namespace spikehelm::kernel
