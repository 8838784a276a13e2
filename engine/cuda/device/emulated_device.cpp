// Runs the kernels on the host, and is as unforgiving as a GPU: work is put off until someone waits for it,
// blocks and threads run in shuffled order, new memory holds rubbish, and device addresses lead nowhere.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>

#include "engine/base/clock.h"
#include "engine/base/error.h"
#include "engine/cuda/device/device.h"

namespace spikehelm::cuda {
namespace {

// No process has addresses with this bit, so host code or MPI that follows one crashes.
constexpr uintptr_t kDeviceBit = uintptr_t{1} << 54;
constexpr int kRubbish = 0xA5;

thread_local bool in_kernel = false;
thread_local uint64_t launch_time_ns = 0;

template <class T>
T* behind(T* address) {
  return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) & ~kDeviceBit);
}

struct EmulatedGraph final : Graph {
  std::vector<Launch> launches;
};

class EmulatedStream final : public Stream {
 public:
  explicit EmulatedStream(uint64_t seed) : random_(seed) { std::iota(lanes_.begin(), lanes_.end(), 0); }

  void launch(const Launch& launch) override {
    pending_.emplace_back([this, launch] { run(launch); });
  }

  std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) override {
    auto graph = std::make_unique<EmulatedGraph>();
    graph->launches.assign(launches.begin(), launches.end());
    return graph;
  }

  void replay(const Graph& graph) override {
    pending_.emplace_back([this, &graph] {
      for (const Launch& launch : static_cast<const EmulatedGraph&>(graph).launches) run(launch);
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
    if (launch.blocks == 0) fail("a kernel was launched with no blocks");
    std::vector<uint32_t> blocks(launch.blocks);
    std::iota(blocks.begin(), blocks.end(), 0);
    std::ranges::shuffle(blocks, random_);
    std::ranges::shuffle(lanes_, random_);
    launch_time_ns = static_cast<uint64_t>(thread_seconds() * 1e9);
    in_kernel = true;
    std::visit(
        [&](const auto& task) {
          for (const uint32_t block : blocks) {
            for (const uint32_t lane : lanes_) task(Thread{block, lane, launch.blocks});
          }
        },
        launch.kernel);
    in_kernel = false;
  }

  std::mt19937 random_;
  std::array<uint32_t, kBlockThreads> lanes_{};
  std::vector<std::function<void()>> pending_;
};

class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(uint64_t seed) : seed_(seed) {}

  std::string gpu_name() const override { return ""; }
  std::optional<uint64_t> free_bytes() const override { return std::nullopt; }
  uint32_t resident_blocks() const override { return kWidestTeamBlocks; }

  void* allocate(size_t bytes, Memory memory) const override {
    const auto address = reinterpret_cast<uintptr_t>(std::memset(operator new(bytes), kRubbish, bytes));
    return reinterpret_cast<void*>(memory == Memory::device ? address | kDeviceBit : address);
  }

  void release(void* address, Memory /*memory*/) const noexcept override { operator delete(behind(address)); }

  std::unique_ptr<Stream> make_stream() const override { return std::make_unique<EmulatedStream>(seed_++); }
  std::unique_ptr<Profiler> make_profiler() const override { fail("CUPTI needs a real GPU"); }

 private:
  mutable std::atomic<uint64_t> seed_;
};

}  // namespace

void* emulated_access(const void* address, uint64_t end, uint64_t size) {
  if (!in_kernel) fail("host code touched the memory of a device");
  if (end > size) {
    in_kernel = false;
    fail("a kernel reached element {} of {}", end - 1, size);
  }
  return const_cast<void*>(behind(address));
}

// Threads run in any order, so each sees the time at which its kernel began.
uint64_t emulated_clock_ns() { return launch_time_ns; }

uint64_t emulated_cycles() { return static_cast<uint64_t>(wall_seconds() * 1e9); }

std::unique_ptr<Device> make_emulated_device(uint64_t seed) { return std::make_unique<EmulatedDevice>(seed); }

}  // namespace spikehelm::cuda
