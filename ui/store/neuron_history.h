// The sampled spikes and the probed potentials of the newest frames, within a budget of memory.
#pragma once

#include <deque>
#include <span>
#include <vector>

#include "engine/protocol/frame.h"
#include "ui/store/time_range.h"

namespace spikehelm::ui {

struct TimedSpike {
  double time_ms = 0;
  uint32_t neuron = 0;  // its index in the population
};

// One value for each step.
struct PotentialRun {
  double first_ms = 0;
  std::span<const float> mv;  // valid until the history next grows
};

class NeuronHistory {
 public:
  NeuronHistory(double dt_ms, size_t most_bytes) : dt_ms_(dt_ms), most_bytes_(most_bytes) {}

  // Beyond the budget it forgets the oldest frames. One that goes back in time is ignored.
  void add(const Frame& frame);
  size_t bytes() const { return bytes_; }

  // The parts of a range of which frames are kept, in order. Elsewhere nothing is known, not even silence.
  std::vector<TimeRange> covered(TimeRange range) const;

  // The end of a range, cut at whole frames so that it has `most` spikes of these populations at most, or
  // else one frame.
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

    size_t bytes() const;
    std::span<const SampledSpike> spikesOf(uint32_t population) const;
  };

  std::vector<const Piece*> piecesIn(TimeRange range) const;

  double dt_ms_;
  size_t most_bytes_, bytes_ = 0;
  std::deque<Piece> pieces_;
};

}  // namespace spikehelm::ui
