#pragma once

#include <cstdint>

namespace spikehelm {

// Memory by what it holds.
struct Bytes {
  uint64_t synapses = 0, index = 0, state = 0, buffers = 0;

  uint64_t total() const { return synapses + index + state + buffers; }
};

// What one rank's tiles take. On the CPU back end all of it is the host's.
struct Footprint {
  Bytes host, device;
  uint64_t host_scratch = 0, device_scratch = 0;  // held on top of that, only while building
};

}  // namespace spikehelm
