// Parts 1 and 2 of synapse_step.h for some rows of synapses, as the CPU hands them to registry/pairing.h.
#pragma once

#include <cstdint>

#include "engine/dynamics/synapse_model.h"

namespace spikehelm::dynamics {

// From one spike of a neuron to its spike before. The gap in steps stops at INT32_MAX.
struct SpikeLink {
  uint32_t previous = 0;
  int32_t gap = INT32_MAX;
};

// What an event finds at its target.
struct TargetRecord {
  float trace = 0, time_constants = 0;  // for decayed()
  uint32_t newest = 0;                  // the link of the last spike that it may pair with
  int32_t behind = 0;                   // the steps from that spike to the end of PairingRow::steps
};

// Where the synapses of a row begin in memory.
struct RowStart {
  const float* weights = nullptr;
  const uint16_t* targets = nullptr;
};

// The arrays must be readable for kernel::kBatchLanes past `length`.
struct PairingRow {
  const float* weights = nullptr;
  const TargetRecord* records = nullptr;
  const uint16_t* places = nullptr;  // by synapse, in `records`
  uint32_t length = 0;
  float source_trace = 0;    // just after the source's last spike
  int32_t steps = 0;         // after that spike, in which the targets' spikes pair with it
  bool has_decayed = false;  // whether the records hold the traces as they are now
  RowStart later;  // a row that is prefetched bit by bit, as the processor drops a burst of prefetches
};

enum class PairingOutcome {
  done,
  beyond_largest,  // It is done, but a weight's magnitude is beyond PairingTask::largest.
  no_room,         // The task must be given again with more.
};

struct PairingTask {
  uint32_t model = 0;  // its place in the registry
  SynapseCoefficients coefficients;
  const PairingRow* rows = nullptr;
  uint32_t row_count = 0;
  const SpikeLink* links = nullptr;

  // Each of these has `room` places. The new weights end up at the start of the first, row after row, with
  // each row padded to kernel::kBatchLanes. All rows take `padded` places.
  size_t padded = 0;
  size_t room = 0;
  float *weights = nullptr, *traces = nullptr, *source_traces = nullptr;
  int32_t* ages = nullptr;
  uint32_t *spikes = nullptr, *round_begins = nullptr;
  uint8_t* masks = nullptr;

  float largest = 0;
  PairingOutcome* outcome = nullptr;
};

}  // namespace spikehelm::dynamics
