#include "engine/network/kernels.h"

#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/network/kernels_for.h"

namespace spikehelm::kernel {

#if defined(__x86_64__)
extern const Kernels kSse4Kernels, kAvx2Kernels, kAvx512Kernels;
#endif

std::vector<const Kernels*> supported_kernels() {
  static constexpr Kernels kScalar = compile_for<ScalarLanes>("scalar");
  std::vector<const Kernels*> supported = {&kScalar};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("sse4.1")) supported.push_back(&kSse4Kernels);
  if (__builtin_cpu_supports("avx2")) supported.push_back(&kAvx2Kernels);
  // The first processors with AVX-512 lower their clock for it, which would slow delivery. They lack IFMA.
  if (__builtin_cpu_supports("avx512ifma") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
    supported.push_back(&kAvx512Kernels);
#endif
  return supported;
}

const Kernels& select_kernels(std::string_view name) {
  const std::vector<const Kernels*> supported = supported_kernels();
  if (name == "auto") return *supported.back();
  std::vector<std::string> names = {"auto"};
  for (const Kernels* kernels : supported) {
    if (name == kernels->name) return *kernels;
    names.emplace_back(kernels->name);
  }
  refuse("--simd: this processor has no {}; choose from {}", in_quotes(name), join(names));
}

}  // namespace spikehelm::kernel
