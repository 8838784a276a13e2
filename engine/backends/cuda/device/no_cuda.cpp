// Takes the place of cuda_device.cu where there is no CUDA compiler.
#include "engine/backends/cuda/device/device.h"
#include "engine/base/error.h"

namespace spikehelm::cuda {

#ifndef SPIKEHELM_HAS_CUDA
GpuCensus count_gpus() { return {0, "this build was made without CUDA"}; }
std::unique_ptr<Device> open_gpu(uint32_t /*number*/) { fail("{}", count_gpus().why_none); }
#endif

}  // namespace spikehelm::cuda
