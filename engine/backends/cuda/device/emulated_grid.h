// How the emulated device runs the threads of one kernel.
#pragma once

#include <array>
#include <functional>
#include <random>
#include <vector>

#include "engine/backends/cuda/kernels/thread.h"

namespace spikehelm::cuda {

inline thread_local bool in_kernel = false;

// Deals a kernel's threads out among the host's, afresh for each launch, and splits every block. Nothing
// orders the host's threads until the kernel ends, so ThreadSanitizer sees a race between them, whatever
// their timing.
class EmulatedGrid {
 public:
  EmulatedGrid(uint64_t seed, uint32_t host_threads);

  // Rethrows what a thread throws.
  template <class Task>
  void run(uint32_t blocks, const Task& task) {
    shuffle(blocks);
    on_each_host_thread([&](uint32_t own) {
      for (uint32_t turn = 0; turn < blocks; ++turn) {
        for (uint32_t i = (own + turn) % host_threads_; i < kBlockThreads; i += host_threads_)
          task(Thread{blocks_[turn], lanes_[i], blocks});
      }
    });
  }

 private:
  void shuffle(uint32_t blocks);
  void on_each_host_thread(const std::function<void(uint32_t)>& work) const;

  std::mt19937 random_;
  uint32_t host_threads_;
  std::vector<uint32_t> blocks_;
  std::array<uint32_t, kBlockThreads> lanes_{};
};

}  // namespace spikehelm::cuda
