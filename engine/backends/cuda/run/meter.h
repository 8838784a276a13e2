#pragma once

#include "engine/backends/cuda/run/plastic_synapses.h"

namespace spikehelm::cuda {

// Reads the device's clocks and counters, and shares its time among the tiles.
class WorkMeter {
 public:
  WorkMeter(const Queue& queue, const Network& network, const DeviceTiles& device_tiles);

  // The times, events and costs since the last call. A profiler's times replace those of the kernels' own
  // clock. Either may be null.
  Work take(Profiler* profiler, PlasticSynapses* plastic);

 private:
  // The reported values of a part of DeviceTiles::counts().
  std::span<const uint64_t> reported(Span<uint64_t> part) const;
  std::vector<double> events_by_tile(std::span<const uint64_t> by_source) const;

  const Queue& queue_;
  const Network& network_;
  const DeviceTiles& device_tiles_;
  PhaseClock before_;
  Array<PhaseClock> host_clock_;
  Array<uint64_t> host_counts_;
};

}  // namespace spikehelm::cuda
