#include "engine/kernel/kernels.h"
#include "engine/kernel/simd_lanes.h"

namespace spikehelm::kernel {

extern const Kernels kAvx2Kernels = compile_for<Avx2Lanes>("avx2");

}  // namespace spikehelm::kernel
