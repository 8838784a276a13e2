#include <cuda_runtime.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <stdexcept>

#include "engine/backends/cuda/device/cupti_profiler.h"

namespace spikehelm::cuda {

// Blocks that must fit on a multiprocessor, or 0 to let the assembler choose. For these it would choose more,
// and spill registers.
template <class Task>
constexpr int kResidentBlocks = 0;
template <>
constexpr int kResidentBlocks<DeliverDrawn> = 4;
template <>
constexpr int kResidentBlocks<DeliverStored> = 5;
template <>
constexpr int kResidentBlocks<DeliverJobs> = 5;
template <>
constexpr int kResidentBlocks<CopyRows> = 4;
template <>
constexpr int kResidentBlocks<DeliverPlastic> = 2;
template <>
constexpr int kResidentBlocks<SettlePlastic> = 2;
template <>
constexpr int kResidentBlocks<Update<kFirstFamily>> = 2;
template <uint32_t kFamily>
constexpr int kResidentBlocks<TimedUpdate<kFamily>> = kFamily == kFirstFamily ? 2 : 1;

template <class Task>
__global__ void __launch_bounds__(kBlockThreads, kResidentBlocks<Task>)
    run_kernel(const __grid_constant__ Task task) {
  task(Thread{blockIdx.x, threadIdx.x, gridDim.x});
}

namespace {

void check(cudaError_t status, const char* call) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // CUB would otherwise report this failure as its own
  if (status == cudaErrorMemoryAllocation) throw std::bad_alloc();
  throw std::runtime_error(std::string("CUDA failed in ") + call + ": " + cudaGetErrorString(status));
}

// For destructors. A fault that ruins the context fails the next checked call too.
void warn(cudaError_t status, const char* call) noexcept {
  if (status != cudaSuccess)
    std::fprintf(stderr, "spikehelm: CUDA failed in %s: %s\n", call, cudaGetErrorString(status));
}

#define CHECKED(call) check(call, #call)
#define WARNED(call) warn(call, #call)

// Calls use(parameters), which are valid only during the call.
template <class Use>
void describe(const Launch& launch, Use use) {
  std::visit(
      [&](auto task) {
        void* arguments[] = {&task};
        cudaKernelNodeParams parameters{};
        parameters.func = reinterpret_cast<void*>(run_kernel<decltype(task)>);
        parameters.gridDim = dim3(launch.blocks);
        parameters.blockDim = dim3(kBlockThreads);
        parameters.kernelParams = arguments;
        use(parameters);
      },
      launch.kernel);
}

struct CudaGraph final : Graph {
  ~CudaGraph() override {
    if (executable != nullptr) WARNED(cudaGraphExecDestroy(executable));
    if (nodes != nullptr) WARNED(cudaGraphDestroy(nodes));
  }

  cudaGraph_t nodes = nullptr;
  std::vector<cudaGraphNode_t> in_order;
  cudaGraphExec_t executable = nullptr;
};

class CudaStream final : public Stream {
 public:
  CudaStream() { CHECKED(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking)); }
  ~CudaStream() override {
    WARNED(cudaStreamSynchronize(stream_));
    WARNED(cudaFree(scratch_));
    WARNED(cudaStreamDestroy(stream_));
  }

  void launch(const Launch& launch) override {
    describe(launch, [&](const cudaKernelNodeParams& given) {
      CHECKED(cudaLaunchKernel(given.func, given.gridDim, given.blockDim, given.kernelParams, 0, stream_));
    });
  }

  std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) override {
    auto graph = std::make_unique<CudaGraph>();
    CHECKED(cudaGraphCreate(&graph->nodes, 0));
    cudaGraphNode_t last = nullptr;
    for (const Launch& launch : launches) {
      describe(launch, [&](const cudaKernelNodeParams& given) {
        const cudaGraphNode_t before = last;
        CHECKED(cudaGraphAddKernelNode(&last, graph->nodes, before != nullptr ? &before : nullptr,
                                       before != nullptr ? 1 : 0, &given));
      });
      graph->in_order.push_back(last);
    }
    CHECKED(cudaGraphInstantiateWithFlags(&graph->executable, graph->nodes, 0));
    CHECKED(cudaGraphUpload(graph->executable, stream_));  // or its first replay would do that
    return graph;
  }

  void update_graph(Graph& graph, std::span<const Replacement> replacements) override {
    const auto& own = static_cast<CudaGraph&>(graph);
    for (const Replacement& next : replacements) {
      describe(next.launch, [&](const cudaKernelNodeParams& given) {
        CHECKED(cudaGraphExecKernelNodeSetParams(own.executable, own.in_order.at(next.place), &given));
      });
    }
    CHECKED(cudaGraphUpload(own.executable, stream_));
  }

  void replay(const Graph& graph) override {
    CHECKED(cudaGraphLaunch(static_cast<const CudaGraph&>(graph).executable, stream_));
  }

  void copy(void* to, const void* from, size_t bytes) override {
    if (bytes > 0) CHECKED(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_));
    wait();
  }

  void zero(void* address, size_t bytes) override {
    if (bytes > 0) CHECKED(cudaMemsetAsync(address, 0, bytes, stream_));
  }

  void exclusive_sum(Span<uint64_t> values) override {
    with_scratch([&](void* scratch, size_t& bytes) {
      CHECKED(cub::DeviceScan::ExclusiveSum(scratch, bytes, values.address, values.address, values.size,
                                            stream_));
    });
  }

  Span<uint64_t> sort(Span<uint64_t> keys, Span<uint64_t> spare, uint32_t bits) override {
    cub::DoubleBuffer<uint64_t> both(keys.address, spare.address);
    with_scratch([&](void* scratch, size_t& bytes) {
      CHECKED(cub::DeviceRadixSort::SortKeys(scratch, bytes, both, keys.size, 0, static_cast<int>(bits),
                                             stream_));
    });
    return {both.Current(), keys.size};
  }

  void wait() override { CHECKED(cudaStreamSynchronize(stream_)); }

 private:
  // CUB is called twice: with no scratch it says how much it needs.
  template <class Call>
  void with_scratch(Call call) {
    size_t bytes = 0;
    call(nullptr, bytes);
    if (scratch_ == nullptr || bytes > scratch_bytes_) {
      wait();
      CHECKED(cudaFree(std::exchange(scratch_, nullptr)));
      CHECKED(cudaMalloc(&scratch_, bytes + 1));
      scratch_bytes_ = bytes;
    }
    call(scratch_, bytes);
  }

  cudaStream_t stream_ = nullptr;
  void* scratch_ = nullptr;
  size_t scratch_bytes_ = 0;
};

// CUDA would load each kernel at its first use, in the midst of a build or a run. This also fails at once if
// none was built for this GPU.
template <class... Tasks>
void load_kernels(const std::variant<Tasks...>& /*any*/) {
  for (const void* kernel : {reinterpret_cast<const void*>(run_kernel<Tasks>)...}) {
    cudaFuncAttributes attributes;
    CHECKED(cudaFuncGetAttributes(&attributes, kernel));
  }
}

// The current GPU is a setting of each thread, so every entry selects it.
class CudaDevice final : public Device {
 public:
  explicit CudaDevice(int number) : number_(number) {
    select();
    CHECKED(cudaGetDeviceProperties(&properties_, number));
    load_kernels(Kernel{});
  }

  std::string gpu_name() const override { return properties_.name; }
  uint32_t resident_blocks() const override { return properties_.multiProcessorCount * kWidestTeamBlocks; }

  std::optional<uint64_t> free_bytes() const override {
    size_t unused = 0, total = 0;
    select();
    CHECKED(cudaMemGetInfo(&unused, &total));
    return unused;
  }

  void* allocate(size_t bytes, Memory memory) const override {
    void* address = nullptr;
    select();
    if (memory == Memory::device) {
      CHECKED(cudaMalloc(&address, bytes));
    } else {
      CHECKED(cudaHostAlloc(&address, bytes, cudaHostAllocMapped));  // one address serves both sides
    }
    return address;
  }

  void release(void* address, Memory memory) const noexcept override {
    WARNED(cudaSetDevice(number_));
    WARNED(memory == Memory::device ? cudaFree(address) : cudaFreeHost(address));
  }

  std::unique_ptr<Stream> make_stream() const override {
    select();
    return std::make_unique<CudaStream>();
  }

  std::unique_ptr<Profiler> make_profiler() const override { return make_cupti_profiler(); }

 private:
  void select() const { CHECKED(cudaSetDevice(number_)); }

  int number_;
  cudaDeviceProp properties_{};
};

}  // namespace

GpuCensus count_gpus() {
  int count = 0, driver = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {static_cast<uint32_t>(count), ""};
  if (cudaDriverGetVersion(&driver) == cudaSuccess && driver == 0)
    return {0, "this machine has no NVIDIA driver"};
  return {0, cudaGetErrorString(status == cudaSuccess ? cudaErrorNoDevice : status)};
}

std::unique_ptr<Device> open_gpu(uint32_t number) { return std::make_unique<CudaDevice>(number); }

}  // namespace spikehelm::cuda
