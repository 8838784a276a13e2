// What a kernel may use of the hardware. Under nvcc these are the GPU's own operations; elsewhere they are
// checked stand-ins for device/emulated_device.cpp. No kernel has a barrier or shared memory, so any order
// of its threads, on any number of the host's, is a schedule that a GPU could choose too.
#pragma once

#include "engine/kernel/lanes.h"

namespace spikehelm::cuda {

constexpr uint32_t kBlockThreads = 256, kWarpThreads = 32;
constexpr uint32_t kNone = ~0U;

// Checks that a kernel is running and that the range is in bounds, and gives the memory behind an address.
void* emulated_access(const void* address, uint64_t end, uint64_t size);
uint64_t emulated_clock_ns();
uint64_t emulated_cycles();

// Memory that only kernels may read or write.
template <class T>
struct Span {
  T* address = nullptr;
  uint64_t size = 0;

  SPIKEHELM_PORTABLE T* range(uint64_t first, [[maybe_unused]] uint64_t count) const {
#ifdef __CUDACC__
    return address + first;
#else
    return static_cast<T*>(emulated_access(address, first + count, size)) + first;
#endif
  }
  SPIKEHELM_PORTABLE T& operator[](uint64_t i) const { return *range(i, 1); }

  constexpr Span part(uint64_t first, uint64_t count) const { return {address + first, count}; }
};

struct Thread {
  uint32_t block = 0, lane = 0, blocks = 1;

  constexpr uint64_t number() const { return uint64_t{block} * kBlockThreads + lane; }
  constexpr uint64_t count() const { return uint64_t{blocks} * kBlockThreads; }
};

// Returns the value before.
template <class T>
SPIKEHELM_PORTABLE T atomic_add(T& sum, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(T) == 8) {
    return atomicAdd(reinterpret_cast<unsigned long long*>(&sum), value);
  } else {
    return atomicAdd(&sum, value);
  }
#else
  return __atomic_fetch_add(&sum, value, __ATOMIC_RELAXED);  // like a GPU's, it orders no other access
#endif
}

// Returns the value before.
SPIKEHELM_PORTABLE uint64_t atomic_exchange(uint64_t& held, uint64_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(reinterpret_cast<unsigned long long*>(&held), value);
#else
  return __atomic_exchange_n(&held, value, __ATOMIC_RELAXED);
#endif
}

SPIKEHELM_PORTABLE uint64_t clock_ns() {
#if defined(__CUDA_ARCH__)
  uint64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#elif defined(__CUDACC__)
  return 0;  // nvcc's pass for the host compiles kernels' bodies, and never runs them
#else
  return emulated_clock_ns();
#endif
}

// Finer than clock_ns(), but only good for differences within one thread.
SPIKEHELM_PORTABLE uint64_t cycles() {
#if defined(__CUDA_ARCH__)
  return clock64();
#elif defined(__CUDACC__)
  return 0;
#else
  return emulated_cycles();
#endif
}

// The first of [begin, end) for which is_before() is false.
template <class IsBefore>
SPIKEHELM_PORTABLE uint64_t partition_point(uint64_t begin, uint64_t end, IsBefore is_before) {
  while (begin < end) {
    const uint64_t middle = begin + (end - begin) / 2;
    if (is_before(middle)) {
      begin = middle + 1;
    } else {
      end = middle;
    }
  }
  return begin;
}

}  // namespace spikehelm::cuda
