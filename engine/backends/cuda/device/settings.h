#pragma once

#include <cstdint>

namespace spikehelm::cuda {

struct Settings {
  uint32_t threads = 1;        // of the host, for its part in building
  bool build_on_host = false;  // for comparison: draw the synapses on the host, and copy them
  bool mpi_reads_device = false;
  uint32_t sharers = 1;  // the ranks on this GPU
};

}  // namespace spikehelm::cuda
