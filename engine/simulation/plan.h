// A plan, and the programs that carry it out. Compiling them calls no MPI and changes nothing.
#pragma once

#include "engine/comm/exchange.h"
#include "engine/network/backend.h"

namespace spikehelm {

// Where every tile lives, and in what form. All ranks hold the same plan.
struct Plan {
  Placement placement;
  MemoryLevel level = MemoryLevel::starts;
  std::vector<double> costs;  // by tile, for sharing a rank's work among its threads
};

Share share_of(const Plan& plan, uint32_t rank, uint32_t ranks);

// The spikes for which buffers are sized, once for a whole plan.
struct BufferSizes {
  size_t own = 0, arriving = 0;  // in one window
  size_t history = 0;
};

BufferSizes buffer_sizes(const Network& network, const Placement& placement, uint32_t rank);

// One window: update, the exchange, record, and delivery ahead for a rank that has to wait.
Program compile_window(Exchange& exchange, const Routing& routing);

inline bool exchanges_spikes(const Program& window) {
  return std::ranges::any_of(window.instructions, [](const Instruction& each) { return each.filler; });
}

// From one placement to the next. A send or receive has a tile as its item, or no peer if it shares the
// spikes in flight. The first free ends the sends, and the last gives back the old plan's memory.
Program compile_change(const Placement& present, const Placement& next, uint32_t rank);

}  // namespace spikehelm
