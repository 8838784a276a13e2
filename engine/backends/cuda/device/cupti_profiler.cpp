#include "engine/backends/cuda/device/cupti_profiler.h"

#include "engine/base/error.h"

#ifdef SPIKEHELM_CUPTI_LIBRARY
#include <cupti.h>
#include <dlfcn.h>

#include <atomic>
#include <filesystem>
#include <mutex>
#endif

namespace spikehelm::cuda {

#ifdef SPIKEHELM_CUPTI_LIBRARY
namespace {

// Later versions of the record only add to this one's members.
using KernelRecord = CUpti_ActivityKernel9;

void* library() {
  static void* const handle = [] {
    const std::filesystem::path path = SPIKEHELM_CUPTI_LIBRARY;
    void* const found = dlopen(path.c_str(), RTLD_NOW);
    return found != nullptr ? found : dlopen(path.filename().c_str(), RTLD_NOW);
  }();
  if (handle == nullptr) fail("{} cannot be loaded", SPIKEHELM_CUPTI_LIBRARY);
  return handle;
}

template <class Function>
Function* find(const char* name) {
  void* const address = dlsym(library(), name);
  if (address == nullptr) fail("CUPTI has no {}", name);
  return reinterpret_cast<Function*>(address);
}

#define CUPTI(name) find<decltype(name)>(#name)

void check(CUptiResult status, const char* action) {
  if (status == CUPTI_SUCCESS) return;
  const char* text = "unknown error";
  CUPTI(cuptiGetResultString)(status, &text);
  fail("CUPTI failed to {}: {}", action, text);
}

// CUPTI's callbacks take no context, and run on its own thread. So these belong to the process, and only one
// profiler can exist at a time.
std::atomic<bool> profiling = false;
std::mutex recorded_mutex;
KernelTimes recorded;

void give_buffer(uint8_t** buffer, size_t* size, size_t* most_records) {
  constexpr size_t kBytes = size_t{4} << 20;
  *buffer = static_cast<uint8_t*>(std::malloc(kBytes));
  *size = *buffer != nullptr ? kBytes : 0;
  *most_records = 0;
}

void read_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*size*/,
                 size_t filled) {
  const auto next = CUPTI(cuptiActivityGetNextRecord);
  const std::lock_guard lock(recorded_mutex);
  for (CUpti_Activity* record = nullptr; next(buffer, filled, &record) == CUPTI_SUCCESS;) {
    if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
    const auto* kernel = reinterpret_cast<const KernelRecord*>(record);
    const std::string_view name = kernel->name;
    const double seconds = 1e-9 * static_cast<double>(kernel->end - kernel->start);
    if (name.find("Update") != std::string_view::npos) recorded.update_s += seconds;
    if (name.find("Deliver") != std::string_view::npos || name.find("Plastic") != std::string_view::npos)
      recorded.deliver_s += seconds;
  }
  std::free(buffer);
}

class CuptiProfiler final : public Profiler {
 public:
  CuptiProfiler() : disable_(CUPTI(cuptiActivityDisable)) {
    if (profiling) fail("another simulation in this process is using CUPTI");
    check(CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, read_buffer), "take its buffers");
    check(CUPTI(cuptiActivityEnable)(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "record kernels");
    profiling = true;
  }
  ~CuptiProfiler() override {
    if (disable_(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS) print_error("CUPTI failed to stop");
    profiling = false;
  }

  KernelTimes take() override {
    check(CUPTI(cuptiActivityFlushAll)(0), "hand over its records");
    const std::lock_guard lock(recorded_mutex);
    return std::exchange(recorded, {});
  }

 private:
  decltype(cuptiActivityDisable)* disable_;
};

}  // namespace

std::unique_ptr<Profiler> make_cupti_profiler() { return std::make_unique<CuptiProfiler>(); }
#else
std::unique_ptr<Profiler> make_cupti_profiler() { fail("this build was made without CUPTI"); }
#endif

}  // namespace spikehelm::cuda
