#include "engine/network/spike_history.h"

#include <utility>

#include "engine/base/aligned.h"
#include "engine/dynamics/synapse_step.h"

namespace spikehelm {

void SpikeHistory::set_trace_rates(std::span<const double> tau_minus_ms, double dt_ms) {
  for (size_t i = 0; i < neurons_.size(); ++i)
    neurons_[i].trace_rate = static_cast<float>(dt_ms / tau_minus_ms[i]);
}

void SpikeHistory::add(uint32_t neuron, int64_t step) {
  const Entry& before = entries_[neurons_[neuron].newest];
  append({step, dynamics::raised(before.trace, step - before.step, neurons_[neuron].trace_rate), neuron});
}

void SpikeHistory::append(const TargetSpike& spike) {
  const uint32_t previous = std::exchange(neurons_[spike.neuron].newest, entries_.size());
  links_.push_back(
      {previous, static_cast<int32_t>(std::min<int64_t>(spike.step - entries_[previous].step, INT32_MAX))});
  entries_.push_back({spike.step, spike.trace, previous});
}

std::vector<TargetSpike> SpikeHistory::spikes() const {
  std::vector<TargetSpike> spikes(entries_.size() - 1);
  for (uint32_t neuron = 0; neuron < neurons_.size(); ++neuron) {
    for (uint32_t e = neurons_[neuron].newest; e != 0; e = entries_[e].previous)
      spikes[e - 1] = {entries_[e].step, entries_[e].trace, neuron};
  }
  return spikes;
}

void SpikeHistory::assign(std::span<const TargetSpike> spikes) {
  entries_.resize(1);
  links_.resize(1);
  for (Neuron& neuron : neurons_) neuron.newest = 0;
  for (const TargetSpike& spike : spikes) append(spike);
}

uint64_t SpikeHistory::bytes() const { return bytes_of(entries_) + bytes_of(links_) + bytes_of(neurons_); }

}  // namespace spikehelm
