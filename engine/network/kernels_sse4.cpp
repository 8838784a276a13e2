#include "engine/kernel/simd_lanes.h"
#include "engine/network/kernels_for.h"

namespace spikehelm::kernel {

extern const Kernels kSse4Kernels = compile_for<Sse4Lanes>("sse4");

}  // namespace spikehelm::kernel
