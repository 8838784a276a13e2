#pragma once

#include <span>
#include <vector>

#include "engine/dynamics/pairing_task.h"
#include "engine/network/plastic_state.h"

namespace spikehelm {

// The spikes of one tile's neurons, with each neuron's linked from the newest backwards.
class SpikeHistory {
 public:
  struct Entry {
    int64_t step = 0;
    float trace = 0;        // just after this spike
    uint32_t previous = 0;  // the same neuron's spike before
  };

  struct Neuron {
    uint32_t newest = 0;
    float trace_rate = 0;  // dt / tau_minus
  };

  // Entry 0 ends every list. It has this step, which is older than any other, and no trace.
  static constexpr int64_t kEndStep = -(int64_t{1} << 60);

  explicit SpikeHistory(uint32_t neurons = 0) : neurons_(neurons) {}

  void set_trace_rates(std::span<const double> tau_minus_ms, double dt_ms);

  // Steps must not go backwards.
  void add(uint32_t neuron, int64_t step);

  std::vector<TargetSpike> spikes() const;
  void assign(std::span<const TargetSpike> spikes);

  const std::vector<Entry>& entries() const { return entries_; }
  const std::vector<dynamics::SpikeLink>& links() const { return links_; }  // by entry, and more compact
  const std::vector<Neuron>& neurons() const { return neurons_; }
  uint64_t bytes() const;

 private:
  void append(const TargetSpike& spike);

  std::vector<Entry> entries_ = {{kEndStep, 0, 0}};
  std::vector<dynamics::SpikeLink> links_ = std::vector<dynamics::SpikeLink>(1);
  std::vector<Neuron> neurons_;
};

}  // namespace spikehelm
