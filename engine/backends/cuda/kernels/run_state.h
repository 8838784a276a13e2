// What the kernels of one graph share. A graph's arguments never change, so the step number and all counts
// are in memory: the host writes GraphInput before a launch and reads GraphOutput after it.
#pragma once

#include "engine/backends/cuda/kernels/thread.h"
#include "engine/network/spike.h"

namespace spikehelm::cuda {

// Stored rows come in sets: drawn by source, drawn by target, and made on the host.
constexpr uint32_t kRowSets = 3;

// What the host tells a graph.
struct GraphInput {
  Step now = 0;
  uint32_t steps = 0;
  uint32_t steps_before = 0;   // of the graphs before it in a chain, whose log it continues
  uint32_t ring_position = 0;  // of `now`
  uint32_t arrivals = 0;
  uint32_t row_jobs[kRowSets] = {};
  bool replaying = false;  // the arrivals are history, and this rank's own spikes among them count too
};

enum Phase : uint32_t { kDelivering, kDeliveringPlastic, kUpdating, kPacking, kIdle, kPhases };

struct PhaseClock {
  uint64_t spent_ns[kPhases] = {};
  uint64_t since_ns = 0;
  Phase phase = kIdle;
};

// Where a window's spikes are in the log.
struct LogMark {
  uint32_t begin = 0, count = 0;

  constexpr uint32_t end() const { return begin + count; }
};

// How far a graph got. The spikes include those of the graphs before it in a chain.
struct GraphOutput {
  uint32_t steps = 0, spikes = 0;
};

struct RunState {
  Span<GraphInput> graph_input;
  Span<PhaseClock> clock;
  Span<Spike> log;
  Span<LogMark> marks;  // window w has the mark w + 1
  uint32_t window_steps = 1;
  uint32_t most_spikes = 0;  // in one window

  constexpr uint32_t steps_until(const GraphInput& given, uint32_t windows) const {
    return windows * window_steps < given.steps ? windows * window_steps : given.steps;
  }

  // A window runs only if the log could hold a spike of every neuron in every step. Otherwise the rest of
  // the chain does nothing, and the host empties the log and goes on from there.
  SPIKEHELM_PORTABLE bool has_room(uint32_t w) const {
    return marks[w].end() + uint64_t{most_spikes} <= log.size;
  }

  SPIKEHELM_PORTABLE void enter(Phase phase, Thread thread) const {
    if (thread.number() != 0) return;
    PhaseClock& own = clock[0];
    const uint64_t now = clock_ns();
    own.spent_ns[own.phase] += now - own.since_ns;
    own.since_ns = now;
    own.phase = phase;
  }
};

}  // namespace spikehelm::cuda
