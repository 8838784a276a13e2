#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>

#include "engine/backends/cuda/device/device.h"

namespace spikehelm::test {

struct GraphCounts {
  int made = 0, updated = 0;
  std::set<size_t> kernels;  // of the graphs that were made, by their places in cuda::Kernel
};

// The threads of a build have streams of their own, and share these.
struct StreamCounts {
  std::atomic<uint64_t> replays = 0, waits = 0;  // a copy is a wait too
  std::atomic<uint64_t> drawn_synapses = 0, drawn_lengths = 0, copied_bytes = 0;
};

class CountingStream final : public cuda::Stream {
 public:
  CountingStream(std::unique_ptr<cuda::Stream> real, GraphCounts& counts, StreamCounts& calls)
      : real_(std::move(real)), counts_(counts), calls_(calls) {}

  std::unique_ptr<cuda::Graph> make_graph(std::span<const cuda::Launch> launches) override {
    ++counts_.made;
    for (const cuda::Launch& launch : launches) counts_.kernels.insert(launch.kernel.index());
    return real_->make_graph(launches);
  }
  void update_graph(cuda::Graph& graph, std::span<const cuda::Replacement> replacements) override {
    ++counts_.updated;
    real_->update_graph(graph, replacements);
  }

  void launch(const cuda::Launch& launch) override {
    if (const auto* rows = std::get_if<cuda::DrawRows>(&launch.kernel))
      calls_.drawn_synapses += rows->synapses.packed.size;
    if (const auto* columns = std::get_if<cuda::PlaceColumns>(&launch.kernel);
        columns != nullptr && !columns->synapses.empty())
      calls_.drawn_synapses += columns->keys.size;
    if (const auto* lengths = std::get_if<cuda::AddLengths>(&launch.kernel))
      calls_.drawn_lengths += lengths->added.size;
    real_->launch(launch);
  }
  void replay(const cuda::Graph& graph) override {
    ++calls_.replays;
    real_->replay(graph);
  }
  void copy(void* to, const void* from, size_t bytes) override {
    ++calls_.waits;
    calls_.copied_bytes += bytes;
    real_->copy(to, from, bytes);
  }
  void zero(void* address, size_t bytes) override { real_->zero(address, bytes); }
  void exclusive_sum(cuda::Span<uint64_t> values) override { real_->exclusive_sum(values); }
  cuda::Span<uint64_t> sort(cuda::Span<uint64_t> keys, cuda::Span<uint64_t> spare, uint32_t bits) override {
    return real_->sort(keys, spare, bits);
  }
  void wait() override {
    ++calls_.waits;
    real_->wait();
  }

 private:
  std::unique_ptr<cuda::Stream> real_;
  GraphCounts& counts_;
  StreamCounts& calls_;
};

// Counts the graphs that are made and updated on a device, and the calls to its streams.
class CountingDevice final : public cuda::Device {
 public:
  CountingDevice(std::unique_ptr<cuda::Device> real, GraphCounts& counts, StreamCounts& calls)
      : real_(std::move(real)), counts_(counts), calls_(calls) {}

  std::unique_ptr<cuda::Stream> make_stream() const override {
    return std::make_unique<CountingStream>(real_->make_stream(), counts_, calls_);
  }

  std::string gpu_name() const override { return real_->gpu_name(); }
  std::optional<uint64_t> free_bytes() const override { return real_->free_bytes(); }
  uint32_t resident_blocks() const override { return real_->resident_blocks(); }
  void* allocate(size_t bytes, cuda::Memory memory) const override {
    void* const address = real_->allocate(bytes, memory);
    const std::lock_guard lock(mutex_);
    if (memory == cuda::Memory::device) peak_ = std::max(peak_, held_ += sizes_[address] = bytes);
    return address;
  }
  void release(void* address, cuda::Memory memory) const noexcept override {
    const std::lock_guard lock(mutex_);
    if (const auto size = sizes_.extract(address)) held_ -= size.mapped();
    real_->release(address, memory);
  }
  std::unique_ptr<cuda::Profiler> make_profiler() const override { return real_->make_profiler(); }

  // The most device memory that the work holds at once, beyond what was held before.
  template <class Work>
  uint64_t peak_of(Work work) const {
    const uint64_t before = peak_ = held_;
    work();
    return peak_ - before;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::map<void*, uint64_t> sizes_;
  mutable uint64_t held_ = 0, peak_ = 0;
  std::unique_ptr<cuda::Device> real_;
  GraphCounts& counts_;
  StreamCounts& calls_;
};

}  // namespace spikehelm::test
