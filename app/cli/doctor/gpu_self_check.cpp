#include <dlfcn.h>

#include "app/cli/commands.h"
#include "engine/backends/cuda/device/device.h"
#include "engine/base/error.h"
#include "engine/base/text.h"

namespace spikehelm::cli {
namespace {

// Asks the driver itself, so that a build without CUDA can tell what it is missing.
void print_driver() {
  void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) return;
  const auto get_version = reinterpret_cast<int (*)(int*)>(dlsym(library, "cuDriverGetVersion"));
  const auto start = reinterpret_cast<int (*)(unsigned)>(dlsym(library, "cuInit"));
  const auto get_count = reinterpret_cast<int (*)(int*)>(dlsym(library, "cuDeviceGetCount"));
  int version = 0, count = 0;
  if (get_version == nullptr || start == nullptr || get_count == nullptr || get_version(&version) != 0)
    return;
  fmt::print("driver={}.{}\n", version / 1000, version % 1000 / 10);
  if (start(0) == 0 && get_count(&count) == 0 && count > 0) fmt::print("seen={}\n", count);
}

}  // namespace

void report_gpus() {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  print_driver();
  const cuda::GpuCensus census = cuda::count_gpus();
  if (census.count == 0) fmt::print("why_none={}\n", census.why_none);
  for (uint32_t number = 0; number < census.count; ++number) {
    const std::unique_ptr<cuda::Device> gpu = cuda::open_gpu(number);
    fmt::print("device={} with {} free\n", gpu->gpu_name(), format_bytes(gpu->free_bytes().value_or(0)));
  }
}

// It makes no context, so it uses no time on a GPU and does not keep other processes from one.
void hold_gpus() {
  fmt::print("held={}\n", cuda::count_gpus().count);
  std::fflush(stdout);
  while (std::getchar() != EOF) {
  }
}

}  // namespace spikehelm::cli
