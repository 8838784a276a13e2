#include "engine/kernel/kernels.h"
#include "engine/kernel/simd_lanes.h"

namespace spikehelm::kernel {

extern const Kernels kSse4Kernels = compile_for<Sse4Lanes>("sse4");

}  // namespace spikehelm::kernel
