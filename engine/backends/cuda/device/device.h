// All that the CUDA back end asks of a GPU. cuda_device.cu is the real one and emulated_device.cpp the test
// aid; everything above them is compiled once and serves both.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "engine/backends/cuda/kernels/build.h"
#include "engine/backends/cuda/kernels/copy_rows.h"
#include "engine/backends/cuda/kernels/plastic.h"
#include "engine/backends/cuda/kernels/report_counts.h"
#include "engine/backends/cuda/kernels/spike_transfer.h"
#include "engine/backends/cuda/kernels/update.h"

namespace spikehelm::cuda {

template <uint32_t... kFamily>
auto any_kernel(std::integer_sequence<uint32_t, kFamily...> /*families*/)
    -> std::variant<ScatterLengths, AddLengths, SumLengths, MarkNeeded, DrawRows, DrawColumns, PlaceColumns,
                    CopyRows, ConvertIndex, Begin, DeliverStored, DeliverJobs, DeliverDrawn, AdmitPlastic,
                    DeliverPlastic, SettlePlastic, SampleWeights, Update<kFirstFamily>,
                    TimedUpdate<kFamily>..., Pack, Finish, StopClock, ReportCounts>;

using Kernel = decltype(any_kernel(std::make_integer_sequence<uint32_t, kFamilies>()));

struct Launch {
  Kernel kernel;
  uint32_t blocks = 1;
};

// Launches that are prepared once and replayed in order.
struct Graph {
  virtual ~Graph() = default;
};

// A launch that takes the place of one of a graph's.
struct Replacement {
  size_t place = 0;
  Launch launch;
};

// A queue of work on the device, for one thread of the host. Only wait() and copy() wait for it.
class Stream {
 public:
  virtual ~Stream() = default;

  virtual void launch(const Launch& launch) = 0;
  virtual std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) = 0;
  // Far quicker than making the graph again. Replays that are queued already stay as they were.
  virtual void update_graph(Graph& graph, std::span<const Replacement> replacements) = 0;
  virtual void replay(const Graph& graph) = 0;

  virtual void copy(void* to, const void* from, size_t bytes) = 0;  // between any two kinds of memory
  virtual void zero(void* address, size_t bytes) = 0;
  virtual void exclusive_sum(Span<uint64_t> values) = 0;
  // Sorts by the lowest bits, and returns whichever of the two holds the result.
  virtual Span<uint64_t> sort(Span<uint64_t> keys, Span<uint64_t> spare, uint32_t bits) = 0;

  virtual void wait() = 0;
};

// The seconds that kernels of two kinds ran, from the device's own records.
struct KernelTimes {
  double update_s = 0, deliver_s = 0;
};

// Records every kernel for as long as it lives.
class Profiler {
 public:
  virtual ~Profiler() = default;
  virtual KernelTimes take() = 0;  // of those that have ended since the last call
};

// Kernels reach pinned memory too, over the bus.
enum class Memory { device, pinned };

// Any thread may use it. A failed allocation throws std::bad_alloc, and any other failure names its call.
class Device {
 public:
  virtual ~Device() = default;

  virtual std::string gpu_name() const = 0;  // empty if it is no GPU
  virtual std::optional<uint64_t> free_bytes() const = 0;
  virtual uint32_t resident_blocks() const = 0;  // enough to fill it; a multiple of kWidestTeamBlocks

  virtual void* allocate(size_t bytes, Memory memory) const = 0;
  virtual void release(void* address, Memory memory) const noexcept = 0;

  virtual std::unique_ptr<Stream> make_stream() const = 0;
  virtual std::unique_ptr<Profiler> make_profiler() const = 0;
};

constexpr uint32_t kWidestTeamBlocks = 4;

struct GpuCensus {
  uint32_t count = 0;
  std::string why_none;
};

GpuCensus count_gpus();
std::unique_ptr<Device> open_gpu(uint32_t number);

// The size of an emulated device. An idle thread costs the host as much as a busy one, so the default is
// small.
struct Emulation {
  static constexpr uint32_t kMultiprocessorsOfH100 = 132;

  uint32_t multiprocessors = 1;
  uint32_t host_threads = 1;  // which run a kernel's threads at once
};

std::unique_ptr<Device> make_emulated_device(uint64_t seed, Emulation size = {});

}  // namespace spikehelm::cuda
