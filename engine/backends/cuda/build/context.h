#pragma once

#include <atomic>
#include <future>
#include <stop_token>

#include "engine/backends/cuda/device/array.h"
#include "engine/network/network.h"

namespace spikehelm::cuda {

struct Settings {
  uint32_t threads = 1;        // of the host, for its part in building
  bool build_on_host = false;  // for comparison: draw the synapses on the host, and copy them
  bool mpi_reads_device = false;
  uint32_t sharers = 1;                               // the ranks on this GPU
  uint32_t low_place_bits = SynapseFormat::kLowBits;  // with fewer, a small model stores what a huge one does
};

// What every part of a build works with. Once `stop` is requested, parts may come out incomplete.
struct BuildContext {
  const Network& network;
  const Queue& queue;
  const Settings& settings;
  const std::stop_token& stop;

  // Calls work(i) for each i below count, on the host's threads.
  template <class Work>
  void in_parallel(size_t count, Work work) const {
    std::atomic<size_t> taken = 0;
    const auto take = [&] {
      for (size_t i = taken++; i < count && !stop.stop_requested(); i = taken++) work(i);
    };
    std::vector<std::future<void>> others;
    for (size_t t = 1; t < std::min<size_t>(settings.threads, count); ++t)
      others.push_back(std::async(std::launch::async, take));
    take();
    for (std::future<void>& other : others) other.get();
  }
};

}  // namespace spikehelm::cuda
