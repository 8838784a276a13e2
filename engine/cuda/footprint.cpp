#include "engine/cuda/footprint.h"
namespace spikehelm::cuda {
Footprint predict_footprint(const Network&, const Share&) { return {}; }
}  // namespace spikehelm::cuda
