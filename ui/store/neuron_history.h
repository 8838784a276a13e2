// The sampled spikes and the probed variables of the newest frames, within a budget of memory.
#pragma once

#include <span>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/bounded_log.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

struct TimedSpike {
  double time_ms = 0;
  uint32_t neuron = 0;  // its index in the population
};

// One value for each step, in the unit of the probe's variable.
struct PotentialRun {
  double first_ms = 0;
  std::span<const float> values;  // valid until the history next grows
};

class NeuronHistory {
 public:
  NeuronHistory(double dt_ms, size_t most_bytes) : dt_ms_(dt_ms), pieces_(most_bytes) {}

  // Beyond the budget it forgets the oldest frames. One that goes back in time is ignored.
  void add(const Frame& frame);
  void cutAt(double time_ms);  // forgets the frames from that time on
  size_t bytes() const { return pieces_.bytes(); }

  // The parts of a range of which frames are kept, in order. Elsewhere nothing is known, not even silence.
  std::vector<TimeRange> covered(TimeRange range) const;

  // The last whole frames of a range that together have at most `most` spikes of these populations. It is
  // never less than one frame.
  TimeRange newest(TimeRange range, std::span<const uint32_t> populations, size_t most) const;

  std::vector<TimedSpike> spikes(uint32_t population, TimeRange range) const;  // in order of time
  std::vector<ProbedNeuron> probed(TimeRange range) const;                     // the last to be probed first
  std::vector<PotentialRun> potentials(ProbedNeuron neuron, TimeRange range) const;

 private:
  struct Piece {
    TimeRange time;
    std::vector<SampledSpike> spikes;  // by population, then time
    std::vector<ProbedNeuron> probes;
    std::vector<float> potentials;  // by probe, then step

    std::span<const SampledSpike> spikesOf(uint32_t population) const;
  };

  auto piecesIn(TimeRange range) const { return overlapping(pieces_.items(), range); }

  double dt_ms_;
  BoundedLog<Piece> pieces_;
};

}  // namespace spikehelm::ui
