// What one rank would hold, on either back end. Nothing is built, and no GPU is needed.
#pragma once

#include "engine/backends/cpu/footprint.h"

namespace spikehelm::planning {

using cpu::ByLevel;

struct Hardware {
  bool gpu = false;
  uint32_t threads = 1;
};

// At every level. A run that starts there has larger buffers than one that switches to it, if neurons start
// above threshold.
ByLevel<Footprint> predict_levels(const Network& network, Share share, Hardware hardware, bool at_start);

// By source population, the bytes that one spike adds to this rank's event queues until they fall due.
std::vector<uint64_t> queued_bytes_per_spike(const Network& network, const Share& share, Hardware hardware);

// What every rank holds before it builds: the program, its libraries and the model.
uint64_t process_bytes(const Network& network);

// The tiles' statistics and the files' buffers, which fill only as the run goes.
uint64_t output_bytes(const Network& network, const Share& share);

// What a rank needs for a moment to write a checkpoint, beside the spikes in flight.
uint64_t checkpoint_bytes(const Network& network);

inline uint64_t host_peak(const Footprint& need) { return need.host.total() + need.host_scratch; }
inline uint64_t device_peak(const Footprint& need) { return need.device.total() + need.device_scratch; }

inline Bytes host_bytes(const RankSample& rank) {
  return {rank.synapse_bytes, rank.index_bytes, rank.state_bytes, rank.buffer_bytes};
}

inline Bytes device_bytes(const RankSample& rank) {
  return {rank.device_synapse_bytes, rank.device_index_bytes, rank.device_state_bytes,
          rank.device_buffer_bytes};
}

}  // namespace spikehelm::planning
