#pragma once

#include <algorithm>
#include <utility>

#include "engine/backends/cuda/device/device.h"
#include "engine/base/arithmetic.h"

namespace spikehelm::cuda {

// Owns memory of a device, which is uninitialised until it is written. Wait for the kernels that use it
// before destroying it.
template <class T>
class Array {
 public:
  Array() = default;
  Array(const Device& device, uint64_t size, Memory memory = Memory::device)
      : device_(&device),
        memory_(memory),
        span_{size > 0 ? static_cast<T*>(device.allocate(size * sizeof(T), memory)) : nullptr, size} {}
  Array(Array&& other) noexcept { *this = std::move(other); }
  Array& operator=(Array&& other) noexcept {
    std::swap(device_, other.device_);
    std::swap(memory_, other.memory_);
    std::swap(span_, other.span_);
    return *this;
  }
  ~Array() {
    if (span_.address != nullptr) device_->release(span_.address, memory_);
  }

  Span<T> span() const { return span_; }
  T* address() const { return span_.address; }  // the host may use it only if the memory is pinned
  uint64_t size() const { return span_.size; }
  uint64_t bytes() const { return span_.size * sizeof(T); }

 private:
  const Device* device_ = nullptr;
  Memory memory_ = Memory::device;
  Span<T> span_;
};

// A device with one thread's stream on it.
class Queue {
 public:
  explicit Queue(const Device& device) : device_(device), stream_(device.make_stream()) {}

  const Device& device() const { return device_; }
  Stream* operator->() const { return stream_.get(); }

  // Ends the stream, after which no queued work touches any memory.
  void abandon() { stream_.reset(); }

  // Enough blocks for so many threads, or to fill the device. Kernels stride over the rest.
  uint32_t blocks_for(uint64_t threads) const {
    return std::clamp<uint64_t>(divide_up(threads, kBlockThreads), 1, device_.resident_blocks());
  }
  void launch(const Kernel& kernel, uint64_t threads) const {
    stream_->launch({kernel, blocks_for(threads)});
  }

  template <class T>
  Array<T> zeroed(uint64_t size) const {
    Array<T> made(device_, size);
    stream_->zero(made.address(), made.bytes());
    return made;
  }

  template <class T, class Allocator>
  Array<T> upload(const std::vector<T, Allocator>& values) const {
    Array<T> made(device_, values.size());
    stream_->copy(made.address(), values.data(), made.bytes());
    return made;
  }

  template <class T>
  std::vector<T> download(Span<T> from) const {
    std::vector<T> values(from.size);
    stream_->copy(values.data(), from.address, from.size * sizeof(T));
    return values;
  }

 private:
  const Device& device_;
  std::unique_ptr<Stream> stream_;
};

}  // namespace spikehelm::cuda
