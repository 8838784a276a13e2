// The spikes of a rank's neurons that learning synapses pair with, as network/spike_history.h keeps them.
#pragma once

#include "engine/backends/cuda/kernels/thread.h"
#include "engine/dynamics/synapse_step.h"
#include "engine/network/spike_history.h"

namespace spikehelm::cuda {

struct HistoryViews {
  Span<SpikeHistory::Entry> entries;  // the host sees to it that a graph cannot fill them
  Span<uint32_t> following;           // by entry: the same neuron's next spike, once there is one
  Span<uint32_t> used;                // one count, of entries
  Span<uint32_t> first_neuron;        // by member; kNone if no synapse into it learns
  Span<SpikeHistory::Neuron> neurons;

  // One thread must add all of a neuron's spikes, in order.
  SPIKEHELM_PORTABLE void add(uint32_t neuron, int64_t step) const {
    SpikeHistory::Neuron& own = neurons[neuron];
    const SpikeHistory::Entry before = entries[own.newest];
    const uint32_t added = atomic_add(used[0], 1);
    entries[added] = {step, dynamics::raised(before.trace, step - before.step, own.trace_rate), own.newest};
    if (own.newest != 0) following[own.newest] = added;
    own.newest = added;
  }

  // Parts 1 and 2 of an event in dynamics/synapse_step.h. The target's spikes after `since` and up to `until`
  // are paired with the source's last one, which left this trace.
  template <class Model>
  SPIKEHELM_PORTABLE float pair(const dynamics::SynapseCoefficients& coefficients, float weight,
                                uint32_t neuron, float trace, int64_t since, int64_t until) const {
    const SpikeHistory::Neuron own = neurons[neuron];
    uint32_t last = own.newest, first = 0;
    while (entries[last].step > until) last = entries[last].previous;
    for (uint32_t e = last; entries[e].step > since; e = entries[e].previous) first = e;
    for (uint32_t e = first; e != 0; e = e == last ? 0 : following[e]) {
      weight = Model::potentiate(coefficients, weight,
                                 dynamics::decayed(trace, entries[e].step - since, coefficients.single(0)));
    }
    while (entries[last].step == until) last = entries[last].previous;
    const SpikeHistory::Entry before = entries[last];
    return Model::depress(coefficients, weight,
                          dynamics::decayed(before.trace, until - before.step, own.trace_rate));
  }
};

}  // namespace spikehelm::cuda
