#include "engine/backends/cuda/device/emulated_grid.h"

#include <algorithm>
#include <future>
#include <numeric>

#include "engine/base/clock.h"
#include "engine/base/error.h"

namespace spikehelm::cuda {
namespace {

thread_local uint64_t launch_time_ns = 0;

}  // namespace

// More threads would show no other kind of race, and each is started for each launch.
EmulatedGrid::EmulatedGrid(uint64_t seed, uint32_t host_threads)
    : random_(seed), host_threads_(std::clamp(host_threads, 1U, 4U)) {
  std::iota(lanes_.begin(), lanes_.end(), 0);
}

void EmulatedGrid::shuffle(uint32_t blocks) {
  if (blocks == 0) fail("a kernel was launched with no blocks");
  blocks_.resize(blocks);
  std::iota(blocks_.begin(), blocks_.end(), 0);
  std::ranges::shuffle(blocks_, random_);
  std::ranges::shuffle(lanes_, random_);
}

void EmulatedGrid::on_each_host_thread(const std::function<void(uint32_t)>& work) const {
  const auto as_kernel = [&work, now_ns = static_cast<uint64_t>(thread_seconds() * 1e9)](uint32_t own) {
    launch_time_ns = now_ns;
    in_kernel = true;
    work(own);
    in_kernel = false;
  };
  std::vector<std::future<void>> others;
  for (uint32_t own = 1; own < host_threads_; ++own)
    others.push_back(std::async(std::launch::async, as_kernel, own));
  as_kernel(0);
  for (std::future<void>& other : others) other.get();
}

// Threads run in any order, so each sees the time at which its kernel began.
uint64_t emulated_clock_ns() { return launch_time_ns; }

uint64_t emulated_cycles() { return static_cast<uint64_t>(wall_seconds() * 1e9); }

}  // namespace spikehelm::cuda
