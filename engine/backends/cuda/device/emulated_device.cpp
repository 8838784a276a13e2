// Runs the kernels on the host, and is as unforgiving as a GPU: work is put off until someone waits for it,
// threads run at once and in shuffled order, new memory holds rubbish, and device addresses lead nowhere.
#include <algorithm>
#include <atomic>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>

#include "engine/backends/cuda/device/device.h"
#include "engine/backends/cuda/device/emulated_grid.h"
#include "engine/base/error.h"

namespace spikehelm::cuda {
namespace {

// No process has addresses with this bit, so host code or MPI that follows one crashes.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 54;

template <class T>
T* behind(T* address) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) & ~kDeviceBit);
}

constexpr int kRubbish = 0xA5;

struct EmulatedGraph final : Graph {
  std::shared_ptr<const std::vector<Launch>> launches;  // shared with the replays that are queued
};

class EmulatedStream final : public Stream {
 public:
  EmulatedStream(uint64_t seed, uint32_t host_threads) : random_(seed), grid_(seed, host_threads) {}

  void launch(const Launch& launch) override {
    pending_.emplace_back([this, launch] { run(launch); });
  }

  std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) override {
    auto graph = std::make_unique<EmulatedGraph>();
    graph->launches = std::make_shared<std::vector<Launch>>(launches.begin(), launches.end());
    return graph;
  }

  void update_graph(Graph& graph, std::span<const Replacement> replacements) override {
    auto& launches = static_cast<EmulatedGraph&>(graph).launches;
    auto updated = std::make_shared<std::vector<Launch>>(*launches);
    for (const Replacement& next : replacements) updated->at(next.place) = next.launch;
    launches = std::move(updated);
  }

  void replay(const Graph& graph) override {
    pending_.emplace_back([this, launches = static_cast<const EmulatedGraph&>(graph).launches] {
      for (const Launch& launch : *launches) run(launch);
    });
  }

  void copy(void* to, const void* from, size_t bytes) override {
    wait();
    if (bytes > 0) std::memcpy(behind(to), behind(from), bytes);
  }

  void zero(void* address, size_t bytes) override {
    if (bytes > 0) pending_.emplace_back([=] { std::memset(behind(address), 0, bytes); });
  }

  void exclusive_sum(Span<uint64_t> values) override {
    uint64_t* const first = behind(values.address);
    pending_.emplace_back([=] { std::exclusive_scan(first, first + values.size, first, uint64_t{0}); });
  }

  Span<uint64_t> sort(Span<uint64_t> keys, Span<uint64_t> spare, uint32_t bits) override {
    const bool ends_in_spare = random_() % 2 == 0;
    pending_.emplace_back([=] {
      const std::span sorted(behind(keys.address), keys.size);
      std::ranges::stable_sort(sorted, {}, [=](uint64_t key) { return key << (64 - bits); });
      if (ends_in_spare) std::swap_ranges(sorted.begin(), sorted.end(), behind(spare.address));
    });
    return ends_in_spare ? spare : keys;
  }

  void wait() override {
    for (const std::function<void()>& work : std::exchange(pending_, {})) work();
  }

 private:
  void run(const Launch& launch) {
    std::visit([&](const auto& task) { grid_.run(launch.blocks, task); }, launch.kernel);
  }

  std::mt19937 random_;
  EmulatedGrid grid_;
  std::vector<std::function<void()>> pending_;
};

class EmulatedDevice final : public Device {
 public:
  EmulatedDevice(uint64_t seed, Emulation size) : seed_(seed), size_(size) {}

  std::string gpu_name() const override { return ""; }
  std::optional<uint64_t> free_bytes() const override { return std::nullopt; }
  uint32_t resident_blocks() const override { return size_.multiprocessors * kWidestTeamBlocks; }

  void* allocate(size_t bytes, Memory memory) const override {
    const auto address = reinterpret_cast<uintptr_t>(std::memset(operator new(bytes), kRubbish, bytes));
    return reinterpret_cast<void*>(memory == Memory::device ? address | kDeviceBit : address);
  }

  void release(void* address, Memory /*memory*/) const noexcept override { operator delete(behind(address)); }

  std::unique_ptr<Stream> make_stream() const override {
    return std::make_unique<EmulatedStream>(seed_++, size_.host_threads);
  }
  std::unique_ptr<Profiler> make_profiler() const override { fail("CUPTI needs a real GPU"); }

 private:
  mutable std::atomic<uint64_t> seed_;
  Emulation size_;
};

}  // namespace

// In this file, where the kernels are compiled, so that it is inlined.
void* emulated_access(const void* address, uint64_t end, uint64_t size) {
  if (!in_kernel) fail("host code touched the memory of a device");
  if (end > size) {
    in_kernel = false;
    fail("a kernel reached element {} of {}", end - 1, size);
  }
  return const_cast<void*>(behind(address));
}

std::unique_ptr<Device> make_emulated_device(uint64_t seed, Emulation size) {
  return std::make_unique<EmulatedDevice>(seed, size);
}

}  // namespace spikehelm::cuda
